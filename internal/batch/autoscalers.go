package batch

// The annotations by which a pod tells autoscalers whether they may evict it.
const (
	AnnotationSafeToEvict  = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	AnnotationDoNotDisrupt = "karpenter.sh/do-not-disrupt"
)

// templateDecidesEviction reports whether the podTemplate sets either annotation.
// Its value then replaces the default of safeToRestart.
func (r *Revision) templateDecidesEviction() bool {
	if r.PodTemplate == nil {
		return false
	}
	annotations := r.PodTemplate.Annotations
	return annotations[AnnotationSafeToEvict] != "" || annotations[AnnotationDoNotDisrupt] != ""
}
