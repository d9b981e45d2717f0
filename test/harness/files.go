package harness

import (
	"crypto/sha256"
	"fmt"
	"net/url"

	"github.com/batchyard/batchyard/api"
)

// Upload stores a file, and gives it as a job's input at the path.
func (c Client) Upload(path string, contents []byte) api.InputFile {
	c.T.Helper()
	uploaded := Decode[api.UploadedFile](c.T, c.Post("/files", contents))
	if want := Digest(contents); uploaded.Sha256 != want || uploaded.Size != int64(len(contents)) {
		c.T.Fatalf("%d bytes with the digest %s were stored as %s", len(contents), want, JSON(uploaded))
	}
	return api.InputFile{Path: path, ID: uploaded.ID}
}

// Digest gives a SHA-256 digest as the API writes it.
func Digest(contents []byte) string { return fmt.Sprintf("%x", sha256.Sum256(contents)) }

// Outputs downloads those of a job's current attempt, by path, and checks each against the list.
func (c Client) Outputs(jobName string) map[string]string {
	c.T.Helper()
	outputs := map[string]string{}
	for _, file := range Decode[[]api.OutputFile](c.T, c.Get("/jobs/"+jobName+"/files")) {
		contents := c.Get("/jobs/" + jobName + "/file?path=" + url.QueryEscape(file.Path)).Body
		if Digest(contents) != file.Sha256 || int64(len(contents)) != file.Size {
			c.T.Errorf("job %s lists %s, and sends %d bytes with the digest %s", jobName, JSON(file), len(contents), Digest(contents))
		}
		outputs[file.Path] = string(contents)
	}
	return outputs
}
