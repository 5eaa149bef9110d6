package chart

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// workerArgument makes any program that links this package a child that renders charts.
	workerArgument = "--helmguard-chart-worker"

	maxMemory = 400 << 20
	maxStack  = 64 << 20

	exitMemory = 3
)

var (
	errTime   = errors.New("the chart takes longer than the limit of 5 seconds to render")
	errMemory = errors.New("the chart takes more than the limit of 400 MiB of memory to render")
	errCrash  = errors.New("the chart crashes Helm's engine, as endless recursion does")
)

// The child is the running program itself, which may be a test: so it must take over before main.
func init() {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		serve(os.Stdin, os.Stdout)
	}
}

// serve answers jobs, and ends the process with its input, even in the middle of a job.
func serve(in io.Reader, out io.Writer) {
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(maxMemory / 2)
	go watchMemory()
	jobs := make(chan *job)
	go func() {
		for decoder := gob.NewDecoder(in); ; {
			var work job
			if decoder.Decode(&work) != nil {
				os.Exit(0)
			}
			jobs <- &work
		}
	}()
	for encoder := gob.NewEncoder(out); ; {
		if encoder.Encode((<-jobs).run()) != nil {
			os.Exit(0)
		}
	}
}

func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(2 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > maxMemory {
			os.Exit(exitMemory)
		}
	}
}

// worker is the parent's handle on the child.
type worker struct {
	process *exec.Cmd
	jobs    *gob.Encoder
	answers *gob.Decoder
}

func startWorker(ctx context.Context) (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// The child gets no environment, and its log, which may quote values, goes nowhere.
	process := exec.CommandContext(ctx, program, workerArgument)
	process.Env = []string{}
	in, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return nil, err
	}
	return &worker{process: process, jobs: gob.NewEncoder(in), answers: gob.NewDecoder(out)}, nil
}

// ask fails only if the child has ended.
func (w *worker) ask(work *job, timeout time.Duration) (answer, error) {
	deadline := time.AfterFunc(timeout, func() { _ = w.process.Process.Kill() })
	var result answer
	err := w.jobs.Encode(work)
	if err == nil {
		err = w.answers.Decode(&result)
	}
	if !deadline.Stop() {
		return answer{}, errTime
	}
	if err == nil {
		return result, nil
	}
	if w.stop(); w.process.ProcessState.ExitCode() == exitMemory {
		return answer{}, errMemory
	}
	return answer{}, errCrash
}

func (w *worker) stop() {
	_ = w.process.Process.Kill()
	_ = w.process.Wait()
}
