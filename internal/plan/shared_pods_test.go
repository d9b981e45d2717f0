package plan

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestReusePodsRefusesWhatARunnerCannotDo(t *testing.T) {
	const withCommand = `'defaultRadixJobComponentConfig':{'command':['run']},`
	var users []string
	for user := range maxSharedShapes + 1 {
		users = append(users, fmt.Sprintf(`{'runAsUser':%d}`, user+1))
	}
	unchanged := func(*batch.Revision) {}
	byDefault := func(r *batch.Revision) { r.ReusePods = true }

	for _, test := range []struct {
		component func(*batch.Revision)
		fields    string
		jobs      string
		want      string
	}{
		{unchanged, `'reusePods':true,` + withCommand, `{},{}`, ""},
		{unchanged, `'reusePods':true,`, `{},{'command':['run']},{'args':['a']}`, "defaults.command"},
		{unchanged, `'reusePods':true,` + withCommand, `{},{'command':[]}`, "jobs[1].command"},
		{unchanged, `'reusePods':true,` + withCommand, `{'payloadSecretRef':{'name':'a','key':'b'}}`, "jobs[0].payloadSecretRef"},
		{unchanged, withCommand, `{'reusePods':true}`, "jobs[0].reusePods"},
		{unchanged, `'reusePods':true,` + withCommand, strings.Join(users[1:], ","), ""},
		{unchanged, `'reusePods':true,` + withCommand, strings.Join(users, ","), "reusePods"},
		{byDefault, ``, `{}`, "defaults.command"},
		{byDefault, `'reusePods':false,`, `{}`, ""},
		{func(r *batch.Revision) { r.Ports = []batch.Port{{Name: "http", Port: 80}} }, `'reusePods':true,` + withCommand, `{}`, "reusePods"},
		{func(r *batch.Revision) { r.ForbidOverrides = []string{"reusePods"} }, `'reusePods':false,`, `{}`, "reusePods"},
		{func(r *batch.Revision) {
			own := corev1.Container{Name: "compute", Command: []string{"run"}}
			r.PodTemplate = &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{own}}}
		}, `'reusePods':true,`, `{}`, ""},
		{func(r *batch.Revision) {
			mount := corev1.VolumeMount{Name: "out", MountPath: "/out", SubPathExpr: "$(BATCHYARD_JOB_NAME)"}
			own := corev1.Container{Name: "compute", VolumeMounts: []corev1.VolumeMount{mount}}
			r.PodTemplate = &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{own}}}
		}, `'reusePods':true,` + withCommand, `{}`, "reusePods"},
	} {
		revision := planRevision()
		test.component(revision)
		request := `{` + test.fields + `'jobScheduleDescriptions':[` + test.jobs + `]}`
		_, problems := Batch(revision, fromJSON[api.BatchScheduleDescription](t, request))
		if got := fieldsAtFault(problems); got != test.want {
			t.Errorf("%.200s: the fields at fault are %q, want %q", request, got, test.want)
		}
	}
}

func TestOnlyJobsThatAskForTheSamePodShareAShape(t *testing.T) {
	for job, same := range map[string]bool{
		`{'args':['b'],'variables':{'A':'1'},'timeLimitSeconds':9,'backoffLimit':2}`: true,
		`{'image':'registry.example/app:1'}`:                                         true,
		`{'imageTagName':'2'}`:                                                       false,
		`{'resources':{'limits':{'memory':'1001Mi'}}}`:                               false,
		`{'runAsUser':7}`:                                                            false,
		`{'runtime':{'architecture':'arm64'}}`:                                       false,
		`{'safeToRestart':true}`:                                                     false,
	} {
		const request = `{'reusePods':true,'jobScheduleDescriptions':[{},%s],
			'defaultRadixJobComponentConfig':{'command':['run'],'resources':{'limits':{'memory':'1000Mi'}}}}`
		submission, problems := Batch(planRevision(), fromJSON[api.BatchScheduleDescription](t, fmt.Sprintf(request, job)))
		if problems != nil {
			t.Fatal(problems)
		}
		if got := submission.Specs[0].Shape == submission.Specs[1].Shape; got != same {
			t.Errorf("%s shares a shape with the defaults: %v, want %v", job, got, same)
		}
	}
}
