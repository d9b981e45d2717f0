package yamltree

import (
	"errors"

	"go.yaml.in/yaml/v4"
)

// The limits that end a walk.
var (
	ErrTooDeep  = errors.New("the YAML is nested too deep")
	ErrTooLarge = errors.New("the YAML's aliases expand to too many values")
)

// A Walker goes through one tree. The tree itself is small, but an alias can refer to a node that holds it, and
// forty lines that each use the one before twice stand for a trillion values. So the walker counts every node
// each time it is reached, and gives up at a limit.
type Walker struct {
	// MaxSteps bounds the whole walk. Each visit is one step.
	MaxSteps int
	// BytesPerStep, if it is set, makes long text cost one more step for each so many bytes.
	BytesPerStep int
	// MaxDepth is the depth at which only scalars may lie. Each merge adds a level.
	MaxDepth int
	// MergeListAliases lets << take an alias of a list of mappings, besides a list that is written in place.
	MergeListAliases bool

	steps int
	err   error
}

// Err returns the first reason for which the walk ended, or nil while it goes on.
func (w *Walker) Err() error { return w.err }

// Stop ends the walk, unless it has ended already.
func (w *Walker) Stop(reason error) {
	if w.err == nil {
		w.err = reason
	}
}

// Spend counts steps of work against MaxSteps.
func (w *Walker) Spend(steps int) {
	w.steps += steps
	if w.steps > w.MaxSteps {
		w.Stop(ErrTooLarge)
	}
}

// Visit counts a node that lies depth levels down, and follows it if it is an alias.
// It returns false once the walk has ended.
func (w *Walker) Visit(node *yaml.Node, depth int) (*yaml.Node, bool) {
	node = Follow(node)
	if depth >= w.MaxDepth && node.Kind != yaml.ScalarNode {
		w.Stop(ErrTooDeep)
	}
	w.Spend(1)
	if w.BytesPerStep > 0 {
		w.Spend(len(node.Value) / w.BytesPerStep)
	}
	return node, w.err == nil
}
