package localstack

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/batchyard/batchyard/internal/localstack/child"
	"github.com/batchyard/batchyard/internal/localstack/programs"
)

// The one bucket of the S3 server, and the credentials that it takes. It listens only on loopback.
const (
	S3Bucket    = "batchyard"
	S3Region    = "us-east-1"
	S3AccessKey = "local"
	S3SecretKey = "local-only"
)

// S3Environment makes the AWS library use those credentials, and look for no others on the machine or the network.
var S3Environment = []string{
	"AWS_ACCESS_KEY_ID=" + S3AccessKey,
	"AWS_SECRET_ACCESS_KEY=" + S3SecretKey,
	"AWS_SESSION_TOKEN=",
	"AWS_PROFILE=",
	"AWS_CONFIG_FILE=" + os.DevNull,
	"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	"AWS_EC2_METADATA_DISABLED=true",
}

// S3 is a running SeaweedFS, which is a real S3 server.
type S3 struct {
	// Endpoint is its base address.
	Endpoint string
	service  *service
	filer    string // the address of the part that holds its buckets as folders
}

// StartS3 starts the server with an empty bucket. ctx bounds only the start.
func StartS3(ctx context.Context, dir string, progress io.Writer) (*S3, error) {
	w, err := openWorkspace(dir, progress)
	if err != nil {
		return nil, err
	}
	s, err := startS3(ctx, w)
	if err != nil {
		w.close()
		return nil, err
	}
	return s, nil
}

func startS3(ctx context.Context, w *workspace) (*S3, error) {
	paths, err := programs.SeaweedFS.Find(ctx, w.progress)
	if err != nil {
		return nil, err
	}
	const identities = `{"identities": [{"name": "local", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": "` + S3AccessKey + `", "secretKey": "` + S3SecretKey + `"}]}]}`
	if err := writePrivate(w.path("identities.json"), []byte(identities)); err != nil {
		return nil, err
	}

	s := &S3{}
	s.service = &service{
		name:      "seaweedfs",
		workspace: w,
		orphaning: child.Kill,
		command:   func(port int) *exec.Cmd { return s.command(paths["weed"], w, port) },
		ready:     s.ready,
	}
	if err := s.service.start(ctx); err != nil {
		return nil, err
	}
	s.Endpoint = "http://" + loopback(s.service.port)
	return s, nil
}

func (s *S3) command(program string, w *workspace, port int) *exec.Cmd {
	filerPort := freePort()
	s.filer = "http://" + net.JoinHostPort("127.0.0.1", filerPort)
	return exec.Command(program, "-logtostderr", "server",
		"-dir="+w.dir,
		"-ip=127.0.0.1",
		"-ip.bind=127.0.0.1",
		"-master.port="+freePort(),
		"-master.port.grpc="+freePort(),
		"-master.peers=none",
		"-master.telemetry=false",
		"-master.volumeSizeLimitMB=2048",
		"-volume.port="+freePort(),
		"-volume.port.grpc="+freePort(),
		"-volume.max=100",
		"-volume.minFreeSpace=100MiB",
		"-filer.port="+filerPort,
		"-filer.port.grpc="+freePort(),
		"-filer.localSocket="+w.path("filer.sock"),
		"-s3",
		"-s3.port="+strconv.Itoa(port),
		"-s3.port.grpc="+freePort(),
		"-s3.port.iceberg=0",
		"-s3.localSocket="+w.path("s3.sock"),
		"-s3.config="+w.path("identities.json"),
	)
}

// freePort gives a port that is free at this moment. If it is taken by the time that it is used, the start is tried again.
func freePort() string {
	listener, err := listenOnFreePort()
	if err != nil {
		return "0"
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// ready makes the bucket by storing a file in it, which also shows that the server has room for data.
func (s *S3) ready(ctx context.Context, port int) error {
	probe := s.filer + "/buckets/" + S3Bucket + "/probe"
	for _, request := range [][2]string{
		{http.MethodPut, probe},
		{http.MethodDelete, probe},
		{http.MethodGet, "http://" + loopback(port) + "/healthz"},
	} {
		if err := expectSuccess(ctx, request[0], request[1]); err != nil {
			return err
		}
	}
	return nil
}

func expectSuccess(ctx context.Context, method, address string) error {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader("probe"))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, address, response.Status)
	}
	return nil
}

// S3URL gives the files.url for a folder of the bucket at an endpoint.
func S3URL(endpoint, folder string) string {
	query := url.Values{"endpoint": {endpoint}, "region": {S3Region}, "use_path_style": {"true"}, "prefix": {folder + "/"}}
	return "s3://" + S3Bucket + "?" + query.Encode()
}

// PID is the server's process id.
func (s *S3) PID() int { return s.service.pid() }

// Stop kills the server, since a clean stop takes many seconds, and releases its directory.
func (s *S3) Stop() {
	s.service.stop(syscall.SIGKILL)
	s.service.workspace.close()
}
