package radix

import (
	"cmp"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// withOverrides applies an environment's overrides by Radix's rules.
func (o options) withOverrides(over options) options {
	own := o.Settings
	o.Settings = batch.Merge(over.Settings, own)
	// An environment's resources replace the job's as a whole.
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
	o.Src = cmp.Or(over.Src, o.Src)
	o.DockerfileName = cmp.Or(over.DockerfileName, o.DockerfileName)
	o.Enabled = cmp.Or(over.Enabled, o.Enabled)
	o.Cron = cmp.Or(over.Cron, o.Cron)
	o.Notifications = cmp.Or(over.Notifications, o.Notifications)
	o.Monitoring = cmp.Or(over.Monitoring, o.Monitoring)
	o.ReadOnlyFileSystem = cmp.Or(over.ReadOnlyFileSystem, o.ReadOnlyFileSystem)
	o.Identity = cmp.Or(over.Identity, o.Identity)
	o.VolumeMounts = mergeByName(o.VolumeMounts, over.VolumeMounts,
		func(m volumeMount) string { return m.Name }, mergeMount)
	o.SecretRefs.AzureKeyVaults = mergeByName(o.SecretRefs.AzureKeyVaults, over.SecretRefs.AzureKeyVaults,
		func(v keyVault) string { return v.Name }, mergeVault)
	return o
}

func hasAmounts(resources *api.Resources) bool {
	return resources != nil && len(resources.Requests)+len(resources.Limits) > 0
}

// mergeByName merges each override into the item of the same name, or appends it if there is none.
func mergeByName[T any](own, overrides []T, name func(T) string, merge func(own, over T) T) []T {
	merged := slices.Clone(own)
	for _, over := range overrides {
		at := slices.IndexFunc(merged, func(item T) bool { return name(item) == name(over) })
		if at >= 0 {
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
	before := own.source()
	after := over.source()
	if after == (storage{}) {
		over.EmptyDir = own.EmptyDir
	}
	over.BlobFuse2 = nil
	over.AzureFile = nil
	over.storage = storage{
		Storage:    cmp.Or(after.Storage, before.Storage),
		AccessMode: cmp.Or(after.AccessMode, before.AccessMode),
	}
	return over
}

func mergeVault(own, over keyVault) keyVault {
	own.Path = cmp.Or(over.Path, own.Path)
	own.Items = mergeByName(own.Items, over.Items,
		func(item keyVaultItem) string { return cmp.Or(item.EnvVar, item.Name) },
		func(_, over keyVaultItem) keyVaultItem { return over })
	return own
}
