package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

// stagingFlags say what a job gets before its program starts, and what is kept after it.
type stagingFlags struct {
	flags    *pflag.FlagSet
	files    []string
	outputs  bool
	upstream bool
}

func (f *stagingFlags) register(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringArrayVar(&f.files, "file", nil, "send the file or folder at this `path` to the job's working directory; may be repeated")
	flags.BoolVar(&f.outputs, "outputs", false, "keep what the job writes under $BATCHYARD_OUTPUT_DIR, for \"batchyard download\"")
	flags.BoolVar(&f.upstream, "upstream", false,
		"give the job the results and outputs of the jobs that it waited for, in $BATCHYARD_UPSTREAM_DIR")
	help.Put(flags, help.Files, "file", "outputs", "upstream")
}

func (f *stagingFlags) given() bool {
	return len(f.files) > 0 || f.flags.Changed("outputs") || f.flags.Changed("upstream")
}

// apply sets --outputs and --upstream, and returns the files of --file. Those have no ids until they are uploaded.
func (f *stagingFlags) apply(ctx context.Context, c *client, settings *api.RadixJobComponentConfig) ([]*localfiles.File, error) {
	if f.flags.Changed("outputs") {
		settings.Outputs = &f.outputs
	}
	if f.flags.Changed("upstream") {
		settings.Upstream = &f.upstream
	}
	var finder localfiles.Finder
	files, err := finder.Collect(ctx, slices.DeleteFunc(slices.Clone(f.files), isBlank))
	c.warn(finder.Notes...)
	if err != nil {
		return nil, fmt.Errorf("--file: %w", err)
	}
	return files, nil
}

// inputFiles gives uploaded files as a request lists them.
func inputFiles(files []*localfiles.File) []api.InputFile {
	var inputs []api.InputFile
	for _, file := range files {
		inputs = append(inputs, api.InputFile{Path: file.Path, ID: file.ID, Executable: file.Executable})
	}
	return inputs
}

// mergeFiles lays one list over another by path, in a new list.
func mergeFiles(under, over []api.InputFile) []api.InputFile {
	replaced := map[string]bool{}
	for _, file := range over {
		replaced[file.Path] = true
	}
	kept := slices.DeleteFunc(slices.Clone(under), func(file api.InputFile) bool { return replaced[file.Path] })
	return append(kept, over...)
}

var errNoFileSupport = errors.New("the server is too old for files, outputs, upstream and dependency rules: " +
	"upgrade it to release 1.1.0 or later")

// needsFileSupport reports whether a request has a field that a server of release 1.0.0 would ignore, with only a warning.
func needsFileSupport(batch api.BatchScheduleDescription) bool {
	jobNeedsIt := func(job api.JobScheduleDescription) bool {
		own := api.RadixJobComponentConfig{Files: job.Files, Outputs: job.Outputs, Upstream: job.Upstream}
		return isStaged(own) || job.DependencyRule == api.DependencyRuleEnded
	}
	return isStaged(batch.DefaultRadixJobComponentConfig) || batch.DependencyRule == api.DependencyRuleEnded ||
		slices.ContainsFunc(batch.JobScheduleDescriptions, jobNeedsIt)
}

func isOn(setting *bool) bool { return setting != nil && *setting }

func isStaged(settings api.RadixJobComponentConfig) bool {
	return len(settings.Files) > 0 || isOn(settings.Outputs) || isOn(settings.Upstream)
}

// checkFiles refuses files that the server would not take. With needsSupport, it refuses an old server even for none.
func (c *client) checkFiles(ctx context.Context, selection localfiles.Selection, needsSupport bool) error {
	files := selection.All()
	if len(files) == 0 && !needsSupport {
		return nil
	}
	if err := selection.CheckPaths(); err != nil {
		return err
	}
	component, err := c.ownComponent(ctx)
	switch {
	case err != nil:
		return err
	case component == nil:
		// The limits are unknown, and left to the server. An old one gives itself away by lacking this route.
		_, err := c.storedFiles(ctx, []string{})
		return err
	case component.Files == nil:
		return errNoFileSupport
	case len(files) > 0 && !component.Files.Allowed:
		return fmt.Errorf("the component %s takes no files, so %s cannot be sent; its configuration needs allowFiles: true",
			component.Name, files[0].Source)
	}
	return selection.CheckLimits(*component.Files)
}

// ownComponent finds the component that the commands go to. It is nil if the caller may not list it.
func (c *client) ownComponent(ctx context.Context) (*api.Component, error) {
	components, err := c.components(ctx)
	if reply, ok := errors.AsType[*errorReply](err); ok && reply.Code == http.StatusForbidden {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	inAddress := componentPath.FindString(strings.TrimSuffix(c.api.Server, "/api/v1/"))
	for _, component := range components {
		// A component's own port lists that one alone, and it need not be the default.
		isImplied := inAddress == "" && (component.Default || len(components) == 1)
		if isImplied || component.Name == path.Base(inAddress) {
			return &component, nil
		}
	}
	return nil, nil
}
