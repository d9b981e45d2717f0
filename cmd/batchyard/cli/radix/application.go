package radix

import (
	"cmp"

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

// A job is what Radix calls a job component. It becomes one component.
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

// A volumeMount is an empty directory or Azure storage.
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

// A storage is an Azure container or file share. Which key names it depends on its type and the file's age.
type storage struct {
	Type       yamlfile.Ignored `json:"type"`
	Container  string           `json:"container"`
	Share      string           `json:"share"`
	Storage    string           `json:"storage"`
	AccessMode string           `json:"accessMode"`
}

// A keyVault is an Azure key vault whose items are mounted as files, and may be set as variables.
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

// source gives a mount's storage however the file spells it, with its name in Storage.
func (m volumeMount) source() storage {
	s := *cmp.Or(m.BlobFuse2, m.AzureFile, &m.storage)
	s.Storage = cmp.Or(s.Container, s.Share, s.Storage)
	return s
}
