import { serve } from "../base/workers.js";
import { DECODING } from "./decode.js";

serve(DECODING);
