package gittree

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// errMissing is git's answer for a name that is no object.
var errMissing = errors.New("no such object")

// batch is one running `git cat-file --batch`.
type batch struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  bytes.Buffer
}

type object struct {
	id   string
	data []byte
	err  error
}

func startBatch(command *exec.Cmd) (*batch, error) {
	b := &batch{command: command}
	command.Stderr = &b.stderr
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	b.in, b.out = in, bufio.NewReaderSize(out, 64<<10)
	return b, command.Start()
}

// pipeCapacity is what every platform's pipe takes without a reader.
const pipeCapacity = 4096

// read returns one object for each name. An error means that git is gone.
func (b *batch) read(names []string) ([]object, error) {
	request := strings.Join(names, "\n") + "\n"
	// A failed write shows as a failed read.
	if len(request) <= pipeCapacity {
		_, _ = io.WriteString(b.in, request)
	} else {
		go func() { _, _ = io.WriteString(b.in, request) }()
	}
	objects := make([]object, len(names))
	for i := range objects {
		var err error
		if objects[i], err = readObject(b.out); err != nil {
			b.stop()
			return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(b.stderr.String()))
		}
	}
	return objects, nil
}

func (b *batch) stop() {
	_ = b.in.Close()
	_, _ = io.Copy(io.Discard, b.out)
	_ = b.command.Wait()
}

// readObject reads one answer: "ID TYPE SIZE", the content, and a newline.
func readObject(out *bufio.Reader) (object, error) {
	header, err := out.ReadString('\n')
	if err != nil {
		return object{}, errors.New("git cat-file ended early")
	}
	if strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return object{err: errMissing}, nil
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return object{}, fmt.Errorf("git cat-file answered %q", header)
	}
	size, err := strconv.ParseUint(fields[2], 10, 62)
	if err != nil {
		return object{}, fmt.Errorf("git cat-file answered %q", header)
	}
	if size > source.MaxFileSize {
		_, err = io.CopyN(io.Discard, out, int64(size)+1)
		return object{id: fields[0], err: source.ErrTooLarge}, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(out, data)
	return object{id: fields[0], data: data[:size:size]}, err
}
