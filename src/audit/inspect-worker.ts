import { serve } from "../base/workers.js";
import { INSPECTION } from "./inspect.js";

serve(INSPECTION);
