package child

import (
	"fmt"
	"os/exec"
)

func startTied(cmd *exec.Cmd, _ Orphaning) (release func(), err error) {
	return nil, fmt.Errorf("cannot supervise %s on Windows", cmd.Path)
}
