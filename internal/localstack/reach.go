package localstack

// BusyboxImage holds a shell and the usual small tools. The kubelet node has it
// loaded; the other nodes accept it as they do any image.
const BusyboxImage = "localhost/busybox:1"
