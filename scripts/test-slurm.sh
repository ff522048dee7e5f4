#!/usr/bin/env bash
# Starts a one-node Slurm on loopback in a temporary folder, runs test/slurm.test.ts against it, and stops it.
# Needs Debian's slurm-wlm and munge.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin

for program in munged slurmctld slurmd sbatch; do
  command -v "$program" >/dev/null || { echo "$program is missing: apt-get install slurm-wlm munge" >&2; exit 2; }
done

root=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir "$root/state" "$root/spool"

export SLURM_CONF=$root/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=paddingback
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$root/munge.socket
StateSaveLocation=$root/state
SlurmdSpoolDir=$root/spool
SlurmctldPidFile=$root/slurmctld.pid
SlurmdPidFile=$root/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096
PartitionName=main Nodes=ALL Default=YES
PartitionName=other Nodes=ALL
CONF

mungekey --create --keyfile "$root/munge.key"
munged --foreground --key-file "$root/munge.key" --socket "$root/munge.socket" \
  --pid-file "$root/munged.pid" --seed-file "$root/munge.seed" 2>"$root/munged.log" &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
  "$daemon" -D >"$root/$daemon.log" 2>&1 &
  daemons+=($!)
done

for _ in {1..30}; do
  [[ $(sinfo --noheader --partition=main --format=%t 2>/dev/null) == idle ]] && ready=1 && break
  sleep 1
done
[[ ${ready-} ]] || { tail "$root"/*.log >&2; exit 1; }

npx vitest run test/slurm.test.ts
