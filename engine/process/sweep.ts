// Shell, not TypeScript: the watcher must outlive a killed flow, and cost next to nothing to start.

/**
 * `sweep MARKER GROUP…` ends every process that is in one of the groups, or has the marker in its environment.
 * It asks first, insists after two seconds, and looks again each time, since a dying process can start another.
 */
const SWEEP = String.raw`
survivors() {
  if [ -d /proc/self ]; then
    { grep -lsz "^$marker" /proc/[0-9]*/environ
      [ -z "$groups" ] || grep -lsE "\) [^Z] [0-9]+ ($groups) [^)]*$" /proc/[0-9]*/stat; } | cut -d/ -f3
  else
    ps -axEww -o pid=,pgid=,stat=,command= |
      marker=$marker awk -v groups="^($groups)$" '
        $3 !~ /^Z/ && ($2 ~ groups || index($0, " " ENVIRON["marker"])) && !index($0, "survivors()") { print $1 }'
  fi
}
sweep() {
  marker=$1; shift; IFS='|'; groups=$*; unset IFS
  asked=' '; round=0
  while found=$(survivors); [ -n "$found" ] && [ $round -lt 100 ]; do
    for pid in $found; do
      if [ $round -ge 40 ]; then kill -KILL $pid
      else case $asked in *" $pid "*) ;; *) kill -TERM $pid; kill -CONT $pid; asked="$asked$pid " ;; esac
      fi
    done
    round=$((round + 1)); sleep 0.05
  done
}
`;

/** Reads the marker and the groups as one line, and sweeps. */
export const SWEEP_NOW = `${SWEEP}
read -r targets; sweep $targets`;

/**
 * Reads such a line whenever the targets change, and sweeps when its input ends: flow has finished, or was killed.
 * Then it removes the folder $1.
 */
export const SWEEP_AT_END = `${SWEEP}
trap '' INT TERM HUP
while read -r line; do targets=$line; done
[ -z "$targets" ] || sweep $targets
rm -rf "$1"`;
