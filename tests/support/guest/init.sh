#!/busybox sh
# The guest's first process. It borrows the host's programs, starts udev, and runs the agent.
set -e
/busybox mkdir -p /tools /proc /sys /dev /run /tmp /jtag
/busybox --install -s /tools
export PATH=/tools
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs -o mode=1777 tmpfs /tmp
modprobe -a virtio_pci virtio_console 9pnet_virtio 9p

chmod 755 /root  # Python may be in there
number=0
while read -r folder; do
  mkdir -p "$folder"
  mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=loose,ro "share$number" "$folder"
  number=$((number + 1))
done </shares
ln -s usr/bin /bin
ln -s usr/lib64 /lib64
ln -s ../usr/lib/x86_64-linux-gnu /lib/
[ ! -d /usr/lib/udev ] || mount -t tmpfs tmpfs /usr/lib/udev  # only our rules are to apply

mkdir -m 1777 /tmp/work /tmp/user /tmp/root
ln -s udevadm /udev/systemd-udevd
LD_LIBRARY_PATH=/udev /udev/systemd-udevd --daemon
. /agent.sh
