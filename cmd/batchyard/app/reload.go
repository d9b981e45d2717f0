package app

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/store"
)

// Reload puts a configuration into effect. If it fails, the one before stays.
func (a *App) Reload(ctx context.Context, next *config.Config) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.checkExposure(next); err != nil {
		return err
	}
	if err := a.checkCronRunners(next); err != nil {
		return err
	}
	if err := a.worker.CheckClusters(ctx, a.config.Load(), next); err != nil {
		return err
	}
	bucket, err := a.openBucket(ctx, next.Files.URL)
	if err != nil {
		return err
	}
	dropped, err := a.droppedComponents(ctx, next)
	if err != nil {
		return err
	}
	opened, err := a.openPorts(next)
	if err != nil {
		return err
	}

	a.config.Store(next)
	a.bucket.Store(bucket)
	for number, l := range a.ports {
		if componentOn(next, number) == "" {
			delete(a.ports, number)
			a.working.Go(l.drain)
		}
	}
	for number, l := range opened {
		a.ports[number] = l
		l.serve(a.fail)
	}
	for _, name := range dropped {
		if err := a.store.RemoveComponent(ctx, store.Call{Component: name}); err != nil {
			// The next start or reload takes up the rest.
			a.log.Error("could not remove all of a component's batches", "component", name, "error", err)
		}
	}
	return nil
}

// checkExposure refuses to offer the cluster to a network by accident.
func (a *App) checkExposure(c *config.Config) error {
	host, _, err := net.SplitHostPort(a.options.Listen)
	if err != nil {
		return fmt.Errorf("the address to listen on must be host:port: %w", err)
	}
	isLoopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	if c.Auth == nil && !isLoopback {
		return fmt.Errorf("%s is not a loopback address, and whoever can submit can run code in the cluster: "+
			"configure `auth`, or say `auth: {disabled: true}`", a.options.Listen)
	}
	return nil
}

// droppedComponents names the components that have batches or schedules but are no longer configured.
func (a *App) droppedComponents(ctx context.Context, next *config.Config) ([]string, error) {
	inUse, err := a.store.ComponentsInUse(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the components in use: %w", err)
	}
	dropped := slices.DeleteFunc(inUse, func(name string) bool { return next.Component(name) != nil })
	for _, name := range dropped {
		if !slices.Contains(next.RemoveComponents, name) {
			return nil, fmt.Errorf("component %s still has batches or schedules but is not in the configuration: "+
				"put it back, or list it under removeComponents to shut down and delete all its jobs and schedules", name)
		}
	}
	return dropped, nil
}

// openPorts opens the components' ports that are not open yet: all of them, or none.
func (a *App) openPorts(next *config.Config) (map[int]*listener, error) {
	host, _, _ := net.SplitHostPort(a.options.Listen) // checked already
	opened := map[int]*listener{}
	for _, component := range next.Components {
		number := component.ListenPort
		if number == 0 || a.ports[number] != nil {
			continue
		}
		// These ports have no TLS, because Radix's clients speak plain HTTP.
		l, err := listen(net.JoinHostPort(host, strconv.Itoa(number)), a.portHandler(number), nil, a.log)
		if err != nil {
			for _, l := range opened {
				l.drain()
			}
			return nil, fmt.Errorf("component %s: %w", component.Name, err)
		}
		opened[number] = l
	}
	return opened, nil
}

// portHandler looks the component up for each request, since a reload may give the port to another.
func (a *App) portHandler(port int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := componentOn(a.config.Load(), port)
		if name == "" {
			http.NotFound(w, r)
			return
		}
		a.server.ComponentHandler(name).ServeHTTP(w, r)
	}
}

func componentOn(c *config.Config, port int) string {
	for _, component := range c.Components {
		if component.ListenPort == port {
			return component.Name
		}
	}
	return ""
}
