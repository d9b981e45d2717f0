package child

import (
	"fmt"
	"os/exec"
)

func startTied(cmd *exec.Cmd, _ Orphaning) (cleanUp func(), err error) {
	return nil, fmt.Errorf("cannot supervise %s on Windows", cmd.Path)
}
