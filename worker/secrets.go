package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
)

// maxSecretDeletes bounds one step of clean-up.
const maxSecretDeletes = 100

// A secretMaker creates each shared Secret once for all of its attempts.
type secretMaker struct {
	flights singleflight.Group
	made    sync.Map
}

func (t *term) ensureSecret(ctx context.Context, name string) error {
	_, err, _ := t.secrets.flights.Do(name, func() (any, error) {
		if _, made := t.secrets.made.Load(name); made {
			return nil, nil
		}
		shares, err := t.leader.SecretShares(ctx, name)
		if err != nil {
			return nil, err
		}
		data := map[string][]byte{}
		for _, share := range shares {
			if data[kube.TokenKey(share.AttemptName)] = []byte(share.Token); len(share.Payload) > 0 {
				data[kube.PayloadKey(share.AttemptName)] = share.Payload
			}
		}
		ctx, cancel := context.WithTimeout(ctx, writeTimeout)
		defer cancel()
		_, err = t.client.CoreV1().Secrets(t.Namespace).Create(ctx, kube.Secret(t.Store.Installation(), t.Namespace, name, data), metav1.CreateOptions{})
		// The name is random and never reused, so one that exists has these contents.
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return nil, fmt.Errorf("create Secret %s: %w", name, err)
		}
		t.secrets.made.Store(name, true)
		return nil, nil
	})
	return err
}

// restoreSecret makes a shared Secret again that someone deleted while its attempts still need it.
func (t *term) restoreSecret(ctx context.Context, name string) error {
	t.secrets.made.Delete(name)
	return t.ensureSecret(ctx, name)
}

// checkPayloadSecret keeps a request from reading a Secret that was not offered to its component.
func (t *term) checkPayloadSecret(ctx context.Context, launch kube.Launch) error {
	ref, component := launch.PayloadSecret, launch.Revision.Component
	if ref == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	secret, err := t.client.CoreV1().Secrets(t.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return refuse(batch.ReasonMissingSecret, false, "Secret %q, named in payloadSecretRef, does not exist.", ref.Name)
	case err != nil:
		return fmt.Errorf("read Secret %s: %w", ref.Name, err)
	case secret.Labels[kube.LabelPayloadFor] != component:
		return refuse(batch.ReasonRejected, true, "Secret %q, named in payloadSecretRef, lacks the label %s=%s.", ref.Name, kube.LabelPayloadFor, component)
	}
	if _, ok := secret.Data[ref.Key]; !ok {
		return refuse(batch.ReasonMissingSecret, false, "Secret %q, named in payloadSecretRef, has no key %q.", ref.Name, ref.Key)
	}
	return nil
}

func (t *term) deleteSpentSecrets(ctx context.Context) (time.Duration, error) {
	if t.clusterDown() {
		return idle, nil
	}
	_, spent, err := t.leader.Secrets(ctx)
	if err != nil || len(spent) == 0 {
		return idle, err
	}
	var deleted []string
	for _, name := range spent {
		if failure := t.deleteSecret(ctx, name); failure != nil {
			err = failure
		} else if deleted = append(deleted, name); len(deleted) == maxSecretDeletes {
			return 0, errors.Join(err, t.leader.ForgetSecrets(ctx, deleted))
		}
	}
	return idle, errors.Join(err, t.leader.ForgetSecrets(ctx, deleted))
}

func (t *term) deleteSecret(ctx context.Context, name string) error {
	t.secrets.made.Delete(name)
	_, err := deleteObject(ctx, t.client.CoreV1().Secrets(t.Namespace), name, "", metav1.DeleteOptions{})
	return err
}
