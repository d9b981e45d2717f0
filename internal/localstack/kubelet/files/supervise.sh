# Runs the node in namespaces and cgroups of its own, and removes the cgroups
# afterwards. It outlives a killed Batchyard for just long enough to do so.
# Arguments: the cgroup directories to create, one for each hierarchy.
set -eu
trap : HUP INT TERM

# An earlier node in this directory may still be going down.
exec 9>lock
flock 9

remove_cgroups() {
	for cgroup; do
		tries=0
		while [ -d "$cgroup" ] && [ "$tries" -lt 100 ]; do
			find "$cgroup" -depth -type d -exec rmdir {} + || sleep 0.1
			tries=$((tries + 1))
		done
	done
}
trap 'remove_cgroups "$@"' EXIT

for cgroup; do
	mkdir -p "$cgroup"
	# A new version 1 cpuset has no CPUs, and takes no process until it does.
	if [ -e "$cgroup/tasks" ] && [ -e "$cgroup/cpuset.cpus" ]; then
		cat "$cgroup/../cpuset.cpus" >"$cgroup/cpuset.cpus"
		cat "$cgroup/../cpuset.mems" >"$cgroup/cpuset.mems"
	fi
	# The default weight is 1024 in version 1, and 100 in version 2.
	if [ -e "$cgroup/cpu.shares" ]; then
		echo $((CPU_WEIGHT * 1024)) >"$cgroup/cpu.shares"
	elif [ -e "$cgroup/cpu.weight" ]; then
		echo $((CPU_WEIGHT * 100)) >"$cgroup/cpu.weight"
	fi
done

# The cgroups are joined first, which makes them the roots of the new cgroup namespace.
nsenter --net=/proc/self/fd/3 unshare --pid --fork --kill-child sh -ec '
	for cgroup; do echo 0 >"$cgroup/cgroup.procs"; done
	exec unshare --cgroup --mount --uts --ipc sh var/lib/batchyard/init.sh 3<&- 9>&-
' sh "$@"
