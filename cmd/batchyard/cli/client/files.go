package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/batchyard/batchyard/internal/decode"
)

// fileName is what messages call the file at path.
func fileName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// inFile says which file an error is about. The name is empty for what came from flags.
func inFile(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// readFile returns the bytes of a file, or of standard input for "-".
func (c *client) readFile(path string) ([]byte, error) {
	var in io.Reader
	if path == "-" {
		in = c.openInput()
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, decode.MaxBody+1))
	if err != nil {
		return nil, err
	}
	if len(data) > decode.MaxBody {
		return nil, fmt.Errorf("%s: %w", fileName(path), decode.ErrBodyTooLarge)
	}
	return data, nil
}

// interruptible lets Ctrl-C end a read from the keyboard.
func interruptible(ctx context.Context, in io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, in)
		writer.CloseWithError(err)
	}()
	return reader
}

// decodeRequest reads a request as the server would, for the commands that must change it before it is sent.
func (c *client) decodeRequest(text []byte, into any) error {
	findings, err := decode.Request(text, into)
	c.warn(findings.Warnings...)
	if err != nil {
		return err
	}
	if len(findings.Problems) > 0 {
		return errors.New(listProblems(findings.Problems))
	}
	return nil
}
