package chart

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/helmguard/helmguard/internal/shared/source"
)

const (
	// workerArgument makes any program that links this package a child that renders charts.
	workerArgument = "--helmguard-chart-worker"

	maxMemory = 400 << 20
	maxStack  = 64 << 20

	exitMemory = 3
	exitTime   = 4
)

var (
	errTime   = source.Limit("the chart takes more than the limit of %.0f seconds of processor time to render", chartTime.Seconds())
	errMemory = source.Limit("the chart takes more than the limit of %d MiB of memory to render", maxMemory>>20)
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
	// One processor renders, and one watches. More would let the collector spend time that counts.
	runtime.GOMAXPROCS(2)
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(maxMemory / 2)
	var deadline atomic.Int64
	deadline.Store(math.MaxInt64)
	go watch(&deadline)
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
		work := <-jobs
		start := processorTime()
		deadline.Store(int64(start + work.Time))
		resp := work.run()
		deadline.Store(math.MaxInt64)
		if resp.Time = processorTime() - start; encoder.Encode(resp) != nil {
			os.Exit(0)
		}
	}
}

// watch ends the process at a limit. The deadline is in processor time, so that
// a busy machine changes no answer.
func watch(deadline *atomic.Int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(2 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > maxMemory {
			os.Exit(exitMemory)
		}
		if int64(processorTime()) > deadline.Load() {
			os.Exit(exitTime)
		}
	}
}

// worker is the parent's handle on the child.
type worker struct {
	process   *exec.Cmd
	jobs      *gob.Encoder
	responses *gob.Decoder
	// spent is the processor time of the jobs that it has answered.
	spent time.Duration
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
	return &worker{process: process, jobs: gob.NewEncoder(in), responses: gob.NewDecoder(out)}, nil
}

// call fails only if the child has ended. The response then holds the time alone.
func (w *worker) call(work *job) (response, error) {
	var resp response
	err := w.jobs.Encode(work)
	if err == nil {
		err = w.responses.Decode(&resp)
	}
	if err == nil {
		w.spent += resp.Time
		return resp, nil
	}
	w.stop()
	state := w.process.ProcessState
	resp = response{Time: state.UserTime() + state.SystemTime() - w.spent}
	switch state.ExitCode() {
	case exitMemory:
		return resp, errMemory
	case exitTime:
		return resp, errTime
	default:
		return resp, errCrash
	}
}

func (w *worker) stop() {
	_ = w.process.Process.Kill()
	_ = w.process.Wait()
}
