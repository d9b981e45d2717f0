package localstack_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
)

func execute(ctx context.Context, databaseURL, statement string) error {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func noProcessMentions(text string) error {
	processes, err := exec.Command("ps", "-ww", "-A", "-o", "pid,args").Output()
	for line := range strings.Lines(string(processes)) {
		if strings.Contains(line, text) {
			return fmt.Errorf("still running: %s", line)
		}
	}
	return err
}

func TestPostgresAndAPIServerNeedCredentials(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(pgtest.NewDatabaseOn(t, shared.DatabaseURL))
	check(t, err)
	check(t, execute(t.Context(), address.String(), "SELECT 1"))
	address.User = url.UserPassword(address.User.Username(), "wrong")
	wantError(t, execute(t.Context(), address.String(), "SELECT 1"), "password authentication failed")

	anonymous, err := kube.NewClient(rest.AnonymousClientConfig(shared.RESTConfig))
	check(t, err)
	if _, err := anonymous.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{}); !apierrors.IsUnauthorized(err) {
		t.Errorf("an anonymous request got %v", err)
	}

	files, _ := filepath.Glob(filepath.Join(filepath.Dir(shared.Kubeconfig), "credentials", "*"))
	for _, file := range append(files, shared.Kubeconfig) {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v, %v", file, info, err)
		}
	}
}

func TestDirectoryServesOneStackAtATime(t *testing.T) {
	t.Parallel()
	_, err := localstack.Start(t.Context(), localstack.Options{Dir: filepath.Dir(shared.Kubeconfig)})
	wantError(t, err, "in use by another local stack")
}

func TestExistingClusterGetsOnlyPostgresAndItsDeathIsReported(t *testing.T) {
	t.Parallel()
	stack := startStack(t, localstack.Options{Dir: t.TempDir(), Kubeconfig: shared.Kubeconfig})
	check(t, stack.CreateNamespace(t.Context(), uniqueName()))
	wantError(t, stack.StopAPIServer(localstack.Crash), "existing cluster")
	pids := stack.PIDs()
	if len(pids) != 1 || pids["postgres"] == 0 {
		t.Fatalf("the programs are %v", pids)
	}
	postgres, err := os.FindProcess(pids["postgres"])
	check(t, err)
	check(t, postgres.Signal(os.Interrupt))
	<-stack.Died()
	wantError(t, stack.Err(), "postgres exited")
}

const ownerDirVariable = "LOCALSTACK_TEST_OWNER_DIR"

// ownStackUntilKilled is the whole life of the process that TestStackDiesWithItsOwnerAndComesBack kills.
func ownStackUntilKilled(dir string) {
	stack, err := localstack.Start(context.Background(), localstack.Options{Dir: dir, Node: nodeUnderTest, NoFsync: true})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(stack.DatabaseURL)
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

func TestStackDiesWithItsOwnerAndComesBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	runs := t.TempDir()
	owner := exec.CommandContext(t.Context(), os.Args[0])
	owner.Env = append(os.Environ(), ownerDirVariable+"="+dir)
	owner.Stderr = os.Stderr
	_, err := owner.StdinPipe()
	check(t, err)
	output, err := owner.StdoutPipe()
	check(t, err)
	check(t, owner.Start())
	databaseURL, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	check(t, execute(t.Context(), strings.TrimSpace(databaseURL), "CREATE TABLE kept ()"))

	guest := startStack(t, localstack.Options{Dir: t.TempDir(), Kubeconfig: filepath.Join(dir, "kubeconfig")})
	marker := uniqueName()
	spec := script("echo ran >>/runs/count; echo ready; sleep 600; : " + marker)
	mountVolume(&spec, "/runs", corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: runs}})
	pod := createPod(t, guest, spec)
	pod.awaitReady()

	check(t, owner.Process.Kill())
	_ = owner.Wait()
	eventually(t, func() error { return noProcessMentions(marker) })
	eventually(t, func() error { return noProcessMentions(dir) })
	eventually(t, func() error { return hostIsClean(dir) })

	pod.stack = startStack(t, localstack.Options{Dir: dir, Node: nodeUnderTest})
	check(t, execute(t.Context(), pod.stack.DatabaseURL, "TABLE kept"))
	pod.awaitEnd(corev1.PodFailed)
	if count, err := os.ReadFile(filepath.Join(runs, "count")); string(count) != "ran\n" {
		t.Errorf("the pod's runs are %q, %v", count, err)
	}
	pod.stack.Stop()
	check(t, noProcessMentions(dir))
	check(t, hostIsClean(dir))
}

func TestOutagesKeepAddressesDataAndPods(t *testing.T) {
	t.Parallel()
	stack := startStack(t, localstack.Options{Dir: t.TempDir(), Node: nodeUnderTest})
	check(t, execute(t.Context(), stack.DatabaseURL, "CREATE TABLE kept ()"))
	pod := createPod(t, stack, script(untilTerminated("exit 0")))
	pod.awaitReady()
	for _, how := range []localstack.Shutdown{localstack.Graceful, localstack.Crash} {
		stack.StopPostgres(how)
		check(t, stack.StopAPIServer(how))
		wantError(t, execute(t.Context(), stack.DatabaseURL, "TABLE kept"), "connection refused")
		_, err := stack.Client.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
		wantError(t, err, "connection refused")
		check(t, stack.StartPostgres(t.Context()))
		check(t, stack.StartAPIServer(t.Context()))
		check(t, execute(t.Context(), stack.DatabaseURL, "TABLE kept"))
	}
	pod.delete()
	pod.awaitEnd(corev1.PodSucceeded)
	check(t, stack.Err())
}
