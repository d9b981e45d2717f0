# Process 1 of the node. When it exits, the kernel ends everything else in here
# and drops the mounts. Descriptors 4 and 5 are containerd's and the kubelet's logs.
set -eu
[ $$ = 1 ] || { echo "init.sh must be process 1 of its own namespace" && exit 1; }

mount -t proc proc /proc
mount --no-canonicalize --bind var/log /var/log
mount --no-canonicalize --bind var/lib /var/lib
mount -t tmpfs -o mode=755 tmpfs /run
cd /var/lib/batchyard

# Mounted anew, each hierarchy shows only our part of it.
hierarchies=$(grep -E '^[^ ]+ /sys/fs/cgroup[^ ]* cgroup2? ' /proc/mounts)
mount -t sysfs sysfs /sys
mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
echo "$hierarchies" | while read -r _ path type options _; do
	mkdir -p "$path"
	mount -t "$type" -o "$options" "$type" "$path"
done
if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
	# Version 2 hands controllers down only from a cgroup with no processes.
	mkdir -p /sys/fs/cgroup/init
	echo 0 >/sys/fs/cgroup/init/cgroup.procs
	for controller in $(cat /sys/fs/cgroup/cgroup.controllers); do
		echo "+$controller" >/sys/fs/cgroup/cgroup.subtree_control
	done
fi

# The kubelet would change these settings for the whole machine. A plain file is mounted
# over each, with the value that the kubelet wants, so that it sees nothing to change.
mkdir /run/sysctl
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
	kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
	name=${setting%=*}
	if [ -e "/proc/sys/$name" ]; then
		echo "${setting#*=}" >"/run/sysctl/${name##*/}"
		mount --bind "/run/sysctl/${name##*/}" "/proc/sys/$name"
	fi
done
mount --make-rshared /

shut_down() {
	kill -KILL -1 || true
	# A process that runc had just frozen cannot die until it is thawed.
	find /sys/fs/cgroup -name freezer.state | while read -r state; do echo THAWED >"$state" || true; done
}
trap shut_down EXIT
trap exit TERM

# run NAME LOG ARGUMENT... runs a program with its output on descriptor LOG, and ends the node when it exits.
run() {
	name=$1 log=$2
	shift 2
	"$name" "$@" >&"$log" 2>&1 4>&- 5>&- || echo "$name exited with code $?: see $name.log"
	kill 1
}
run containerd 4 --config containerd.toml &
{
	until ctr --address "$PWD/containerd.sock" version >/dev/null 2>&1; do sleep 0.1; done
	run kubelet 5 --config kubelet.yaml --kubeconfig kubeconfig --hostname-override "$NODE_NAME" --node-ip "$NODE_IP"
} &

# Our input closes when Batchyard stops the node or dies.
exec 6<&0
{
	read -r _ <&6 || true
	kill 1
} &
wait
