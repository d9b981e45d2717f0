package localstack

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// Our ports lie below the kernel's ephemeral range. In that range, an outgoing
// connection could take a program's port while a test has the program stopped.
const (
	firstPort = 12000
	portCount = 20000
	portTries = 100
)

// listenOnFreePort listens on a random port of the loopback address.
func listenOnFreePort() (net.Listener, error) {
	var lastErr error
	for range portTries {
		listener, err := net.Listen("tcp", loopback(firstPort+rand.IntN(portCount)))
		if err == nil {
			return listener, nil
		}
		lastErr = err
	}
	return nil, fmt.Errorf("find a free loopback port: %w", lastErr)
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
