package radix

import (
	"cmp"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config/yamlfile"
)

// An application is the part of a radixconfig.yaml that concerns jobs.
type application struct {
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Environments []struct {
			Name   string           `json:"name"`
			Egress yamlfile.Ignored `json:"egress"`
		} `json:"environments"`
		Jobs             []job                       `json:"jobs"`
		PrivateImageHubs map[string]yamlfile.Ignored `json:"privateImageHubs"`
	} `json:"spec"`
}

type job struct {
	Name             string           `json:"name"`
	SchedulerPort    int              `json:"schedulerPort"`
	Payload          *payload         `json:"payload"`
	Ports            []batch.Port     `json:"ports"`
	Secrets          []string         `json:"secrets"`
	MonitoringConfig yamlfile.Ignored `json:"monitoringConfig"`
	Environments     []struct {
		Environment string `json:"environment"`
		options
	} `json:"environmentConfig"`
	options
}

// options are what an environment may override.
type options struct {
	batch.Settings
	Enabled            *bool              `json:"enabled"`
	Src                string             `json:"src"`
	DockerfileName     string             `json:"dockerfileName"`
	BatchStatusRules   []batch.StatusRule `json:"batchStatusRules"`
	Cron               *cron              `json:"cron"`
	Notifications      notifications      `json:"notifications"`
	Monitoring         *bool              `json:"monitoring"`
	ReadOnlyFileSystem *bool              `json:"readOnlyFileSystem"`
	VolumeMounts       []volumeMount      `json:"volumeMounts"`
	SecretRefs         struct {
		AzureKeyVaults []keyVault `json:"azureKeyVaults"`
	} `json:"secretRefs"`
	Identity struct {
		Azure struct {
			ClientID string `json:"clientId"`
		} `json:"azure"`
	} `json:"identity"`
}

type payload struct {
	Path string `json:"path,omitempty"`
}

type cron struct {
	Schedules   []string `json:"schedules"`
	TimeZone    string   `json:"timeZone,omitempty"`
	Concurrency string   `json:"concurrency"`
}

type notifications struct {
	Webhook string `json:"webhook"`
}

type volumeMount struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	EmptyDir *struct {
		SizeLimit string `json:"sizeLimit"`
	} `json:"emptyDir"`
	BlobFuse2 *storage `json:"blobFuse2"`
	AzureFile *storage `json:"azureFile"`
	storage            // older files have these keys at this level
}

type storage struct {
	Type       yamlfile.Ignored `json:"type"`
	Container  string           `json:"container"`
	Share      string           `json:"share"`
	Storage    string           `json:"storage"`
	AccessMode string           `json:"accessMode"`
}

type keyVault struct {
	Name             string           `json:"name"`
	Path             string           `json:"path"`
	UseAzureIdentity yamlfile.Ignored `json:"useAzureIdentity"`
	Items            []keyVaultItem   `json:"items"`
}

type keyVaultItem struct {
	Name   string `json:"name"`
	EnvVar string `json:"envVar"`
}

// under applies an environment's overrides by Radix's rules.
func (o options) under(over options) options {
	own := o.Settings
	o.Settings = batch.Merge(over.Settings, own)
	o.Resources = own.Resources
	if hasAmounts(over.Resources) {
		o.Resources = over.Resources
	}
	if over.Image == "" && (over.Src != "" || over.DockerfileName != "") {
		o.Image = "" // this environment builds its own
	}
	if over.BatchStatusRules != nil {
		o.BatchStatusRules = over.BatchStatusRules
	}
	o.Src, o.DockerfileName = cmp.Or(over.Src, o.Src), cmp.Or(over.DockerfileName, o.DockerfileName)
	o.Enabled = cmp.Or(over.Enabled, o.Enabled)
	o.Cron = cmp.Or(over.Cron, o.Cron)
	o.Notifications = cmp.Or(over.Notifications, o.Notifications)
	o.Monitoring = cmp.Or(over.Monitoring, o.Monitoring)
	o.ReadOnlyFileSystem = cmp.Or(over.ReadOnlyFileSystem, o.ReadOnlyFileSystem)
	o.Identity = cmp.Or(over.Identity, o.Identity)
	o.VolumeMounts = mergeByName(o.VolumeMounts, over.VolumeMounts, func(m volumeMount) string { return m.Name }, mergeMount)
	o.SecretRefs.AzureKeyVaults = mergeByName(o.SecretRefs.AzureKeyVaults, over.SecretRefs.AzureKeyVaults, func(v keyVault) string { return v.Name }, mergeVault)
	return o
}

func hasAmounts(resources *api.Resources) bool {
	return resources != nil && len(resources.Requests)+len(resources.Limits) > 0
}

func mergeByName[T any](own, overrides []T, name func(T) string, merge func(own, over T) T) []T {
	merged := slices.Clone(own)
	for _, over := range overrides {
		if at := slices.IndexFunc(merged, func(item T) bool { return name(item) == name(over) }); at >= 0 {
			merged[at] = merge(merged[at], over)
		} else {
			merged = append(merged, over)
		}
	}
	return merged
}

func mergeMount(own, over volumeMount) volumeMount {
	over.Path = cmp.Or(over.Path, own.Path)
	if over.EmptyDir != nil {
		return over
	}
	before, after := own.source(), over.source()
	if after == (storage{}) {
		over.EmptyDir = own.EmptyDir
	}
	over.BlobFuse2, over.AzureFile = nil, nil
	over.storage = storage{Storage: cmp.Or(after.Storage, before.Storage), AccessMode: cmp.Or(after.AccessMode, before.AccessMode)}
	return over
}

// source gives a mount's storage however the file spells it, with its name in Storage.
func (m volumeMount) source() storage {
	s := *cmp.Or(m.BlobFuse2, m.AzureFile, &m.storage)
	s.Storage = cmp.Or(s.Container, s.Share, s.Storage)
	return s
}

func mergeVault(own, over keyVault) keyVault {
	own.Path = cmp.Or(over.Path, own.Path)
	own.Items = mergeByName(own.Items, over.Items,
		func(item keyVaultItem) string { return cmp.Or(item.EnvVar, item.Name) },
		func(_, over keyVaultItem) keyVaultItem { return over })
	return own
}
