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
	traffic  valve // shut by BlackHole

	mu sync.Mutex
	// uptime lasts from Up to Down, and every connection ends with it.
	uptime    context.Context
	endUptime context.CancelFunc
}

// ProxyPostgres sends the replica's connections through a new proxy. Call it before Start.
func (e *Env) ProxyPostgres() *PostgresProxy {
	e.T.Helper()
	address := Must(url.Parse(e.DatabaseURL))(e.T)
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))(e.T)
	p := &PostgresProxy{upstream: address.Host}
	p.Up()
	go p.serve(listener)
	e.T.Cleanup(func() {
		p.Up()
		e.Stop()
		p.Down()
		listener.Close()
	})
	address.Host = listener.Addr().String()
	e.Options.DatabaseURL = address.String()
	return p
}

// Down closes every connection, and each new one until Up.
func (p *PostgresProxy) Down() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endUptime()
}

// BlackHole leaves the connections open and passes nothing until Up. To Postgres, the replica has frozen.
func (p *PostgresProxy) BlackHole() { p.traffic.shut() }

// Up ends either outage.
func (p *PostgresProxy) Up() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traffic.open()
	if p.uptime == nil || p.uptime.Err() != nil {
		p.uptime, p.endUptime = context.WithCancel(context.Background())
	}
}

// serve relays each connection, until the listener is closed.
func (p *PostgresProxy) serve(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go p.relay(client)
	}
}

// relay joins a client to Postgres, until either hangs up or the proxy goes down.
func (p *PostgresProxy) relay(client net.Conn) {
	defer client.Close()
	p.mu.Lock()
	ctx, end := context.WithCancel(p.uptime)
	p.mu.Unlock()
	defer end()
	if err := p.traffic.wait(ctx); err != nil {
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.upstream)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		defer end()
		p.forward(ctx, server, client)
	}()
	go func() {
		defer end()
		p.forward(ctx, client, server)
	}()
	<-ctx.Done()
}

// forward copies one direction of a connection, and pauses during a black hole.
func (p *PostgresProxy) forward(ctx context.Context, to, from net.Conn) {
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buffer)
		// Wait even after an error: a black hole must also hide that one side has hung up.
		if err := p.traffic.wait(ctx); err != nil {
			return
		}
		if readErr != nil {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
