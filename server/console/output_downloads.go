package console

import (
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
)

const maxPreviewBytes = 8 << 20

// outputPolicy takes the place of contentPolicy on a job's file. If a browser ever showed one as a page,
// it would run no script, load nothing, and not be of the console's origin. A drawing needs its own styles and pictures.
const outputPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"

const svgType = "image/svg+xml"

// imageTypes is fixed, since mime.TypeByExtension depends on the machine.
var imageTypes = map[string]string{
	".png":  "image/png",
	".jpg":  "image/jpeg",
	".jpeg": "image/jpeg",
	".gif":  "image/gif",
	".webp": "image/webp",
	".svg":  svgType,
}

// imageType is empty for a file that cannot be previewed.
func imageType(file string) string { return imageTypes[strings.ToLower(path.Ext(file))] }

// sendOutput gives a file, or a range of it, to be saved.
func sendOutput(v *visit) error {
	params, err := v.outputParams()
	if err != nil {
		return err
	}
	params.Range = optional(v.request.Header.Get("Range"))
	params.IfRange = optional(v.request.Header.Get("If-Range"))
	response, err := v.api().GetJobFile(v.ctx, v.name, params)
	if err != nil {
		return err
	}
	copyHeaders(v.reply.Header(), response.Header, "Accept-Ranges", "Content-Range") // a 416 has them too
	if response.StatusCode != http.StatusPartialContent {
		response, err = checkOK(response, nil)
		if err != nil {
			return err
		}
	}
	defer response.Body.Close()
	return v.relayOutput(response, params.Path, "application/octet-stream", "attachment")
}

// sendPreview gives an image to an <img>. The server's "nosniff" keeps a browser from taking it for anything else.
func sendPreview(v *visit) error {
	params, err := v.outputParams()
	if err != nil {
		return err
	}
	contentType := imageType(params.Path)
	if contentType == "" {
		return refuse(http.StatusUnprocessableEntity, "Only PNG, JPEG, GIF, WebP and SVG files have a preview. Download this one.")
	}
	response, err := checkOK(v.api().GetJobFile(v.ctx, v.name, params))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	size, err := strconv.ParseInt(response.Header.Get("Content-Length"), 10, 64)
	if err != nil {
		return err
	}
	if size > maxPreviewBytes {
		return refuse(http.StatusUnprocessableEntity, "An image of over %s has no preview. Download it.", byteSize(maxPreviewBytes))
	}
	// An SVG can hold scripts and links. An <img> runs none of them, and ignores
	// "attachment". A browser that is sent to the address saves the file.
	disposition := "inline"
	if contentType == svgType {
		disposition = "attachment"
	}
	return v.relayOutput(response, params.Path, contentType, disposition)
}

func (v *visit) outputParams() (*api.GetJobFileParams, error) {
	params := &api.GetJobFileParams{Path: v.Query.Get("path")}
	if text := v.Query.Get("attempt"); text != "" {
		attempt, err := strconv.Atoi(text)
		if err != nil {
			return nil, refuse(http.StatusNotFound, "The job has no attempt %.20q.", text)
		}
		params.Attempt = &attempt
	}
	return params, nil
}

// relayOutput passes a file's bytes on as they arrive.
func (v *visit) relayOutput(response *http.Response, file, contentType, disposition string) error {
	header := v.reply.Header()
	copyHeaders(header, response.Header, "Content-Length", "ETag")
	header.Set("Content-Type", contentType)
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": path.Base(file)}))
	header.Set("Content-Security-Policy", outputPolicy)
	header.Set("X-Accel-Buffering", "no") // for nginx
	v.reply.WriteHeader(response.StatusCode)
	if v.request.Method == http.MethodHead {
		return nil
	}
	if _, err := io.Copy(v.reply, response.Body); err != nil {
		panic(http.ErrAbortHandler) // so that the browser does not take part of a file for the whole
	}
	return nil
}

func copyHeaders(to, from http.Header, names ...string) {
	for _, name := range names {
		if value := from.Get(name); value != "" {
			to.Set(name, value)
		}
	}
}
