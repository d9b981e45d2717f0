package harness

import (
	"context"
	"net"
	"net/url"
	"sync"
)

// A PostgresProxy stands between one replica and Postgres, and makes outages for that replica alone.
type PostgresProxy struct {
	upstream string
	traffic  valve

	mu   sync.Mutex
	life context.Context // of the connections; over while down
	cut  context.CancelFunc
}

// ProxyPostgres sends the replica's connections through a new proxy. Call it before Start.
func (e *Env) ProxyPostgres() *PostgresProxy {
	e.T.Helper()
	address, socket := Must(url.Parse(e.DatabaseURL))(e.T), Must(net.Listen("tcp", "127.0.0.1:0"))(e.T)
	p := &PostgresProxy{upstream: address.Host}
	p.Up()
	go func() {
		for {
			client, err := socket.Accept()
			if err != nil {
				return
			}
			go p.relay(client)
		}
	}()
	e.T.Cleanup(func() {
		p.Up()
		e.Stop()
		p.Down()
		socket.Close()
	})
	address.Host = socket.Addr().String()
	e.Options.DatabaseURL = address.String()
	return p
}

// Down closes every connection, and each new one until Up.
func (p *PostgresProxy) Down() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
}

// BlackHole leaves the connections open and passes nothing until Up. To Postgres, the replica has frozen.
func (p *PostgresProxy) BlackHole() { p.traffic.shut() }

// Up ends either outage.
func (p *PostgresProxy) Up() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.traffic.open(); p.life == nil || p.life.Err() != nil {
		p.life, p.cut = context.WithCancel(context.Background())
	}
}

func (p *PostgresProxy) relay(client net.Conn) {
	defer client.Close()
	p.mu.Lock()
	ctx, end := context.WithCancel(p.life)
	p.mu.Unlock()
	defer end()
	if p.traffic.wait(ctx) != nil {
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.upstream)
	if err != nil {
		return
	}
	defer server.Close()
	pass := func(to, from net.Conn) {
		defer end()
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if p.traffic.wait(ctx) != nil || err != nil {
				return
			}
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	go pass(server, client)
	go pass(client, server)
	<-ctx.Done()
}
