package trial

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// After maxSilentTrials the agent is not asked any more, since each trial may last its whole timeout.
const maxSilentTrials = 3

var errSilentService = errors.New("the long-lived agent called no tool; if an earlier trial broke its connection, have it connect again, or restart it in the task's setup")

// An address is where all trials of a long-lived agent are served, one at a time.
type address struct {
	// inUse is held for the whole of a trial. It guards the rest, which the first trial sets.
	inUse  sync.Mutex
	trials *gateway.Switch
	url    string
	stop   func()
	// silentTrials counts the latest faulted trials in a row in which the agent made no call.
	silentTrials int
}

// prepareAddress checks the agent's fixed address, if it has one.
func (b *Bench) prepareAddress() error {
	if b.agent.Listen == "" {
		return nil
	}
	token := os.Getenv(gateway.TokenVariable)
	if err := gateway.CheckAddress(b.agent.Listen, token, gateway.TokenVariable); err != nil {
		return err
	}
	b.address = &address{}
	b.secrets.Add(gateway.TokenVariable, token)
	return nil
}

// Close gives up the agent's fixed address, if that is in use.
func (b *Bench) Close() {
	if b.address == nil {
		return
	}
	b.address.inUse.Lock()
	defer b.address.inUse.Unlock()
	if b.address.trials != nil {
		b.address.stop()
		b.address.trials = nil
	}
}

// takeAddress waits until the fixed address is free, and listens on it from the first trial on.
func (b *Bench) takeAddress() (release func(), err error) {
	a := b.address
	if a == nil {
		return func() {}, nil
	}
	a.inUse.Lock()
	if a.trials != nil {
		return a.inUse.Unlock, nil
	}
	listener, err := net.Listen("tcp", b.agent.Listen)
	if err != nil {
		a.inUse.Unlock()
		return nil, fmt.Errorf("%w; stop what is there, or choose another address with --listen", err)
	}
	trials := gateway.NewSwitch(gateway.New(nil, shim.Options{}, os.Getenv(gateway.TokenVariable)))
	a.trials, a.url = trials, mcpURL(listener)
	a.stop = proc.InBackground(context.Background(), func(ctx context.Context) { _ = trials.Serve(ctx, listener) })
	return a.inUse.Unlock, nil
}

// checkService tells a long-lived agent that has stopped working from one that a fault didn't reach, which would not fail the gate.
func (t *trial) checkService(crash string) error {
	if t.address == nil || t.Scenarios == nil {
		return nil
	}
	for record := range ledger.Read(t.ledgerDir, nil) {
		if crash == "" || record.Target != call.LLMChat || len(record.Faults) > 0 {
			t.address.silentTrials = 0
			return nil
		}
	}
	t.address.silentTrials++
	if crash != "" {
		return fmt.Errorf("%w (%s)", errSilentService, crash)
	}
	return errSilentService
}

func mcpURL(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return fmt.Sprintf("http://%s/mcp", &address)
}
