package pmi

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
)

// serve returns a client whose launcher answers each request's words.
func serve(answer func(request map[string]string) string) *Client {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		for lines := bufio.NewScanner(far); lines.Scan(); {
			request := map[string]string{}
			for word := range strings.FieldsSeq(lines.Text()) {
				key, value, _ := strings.Cut(word, "=")
				request[key] = value
			}
			reply := answer(request)
			if reply == "" {
				return
			}
			_, _ = fmt.Fprintln(far, reply)
		}
	}()
	return New(near)
}

func TestTextCrossesAStoreOfShortValues(t *testing.T) {
	store, finalized := map[string]string{}, 0
	launcher := func(r map[string]string) string {
		switch key := r["kvsname"] + "/" + r["key"]; r["cmd"] {
		case "init":
			return "rc=0 cmd=response_to_init"
		case "get_my_kvsname":
			return "cmd=my_kvsname kvsname=job.1"
		case "put":
			store[key] = r["value"][:min(255, len(r["value"]))]
			return "cmd=put_result rc=0 msg=success"
		case "get":
			return "value=" + store[key] + " cmd=get_result rc=0"
		case "barrier_in":
			return "cmd=barrier_out"
		}
		finalized++
		return "cmd=finalize_ack"
	}
	want := strings.Repeat("[fd00::1]:7000, a=b;\n", 50)
	if err := serve(launcher).Publish(t.Context(), want); err != nil {
		t.Fatal(err)
	}
	if got, err := serve(launcher).Fetch(t.Context()); got != want || err != nil || finalized != 2 || store["job.1/commopt-0"] == "" {
		t.Errorf("got %q, %v, and %d finalized", got, err, finalized)
	}
}

func TestLaunchersThatFail(t *testing.T) {
	for reply, want := range map[string]string{
		"":                            "the launcher hung up",
		"cmd=response_to_init rc=-1":  `answered "cmd=response_to_init rc=-1"`,
		"what?":                       `answered "what?"`,
		strings.Repeat("long", 1<<15): "too long",
	} {
		_, err := serve(func(map[string]string) string { return reply }).Fetch(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	ctx, giveUp := context.WithCancelCause(t.Context())
	tired := errors.New("tired of waiting")
	_, err := serve(func(map[string]string) string {
		giveUp(tired)
		<-t.Context().Done()
		return ""
	}).Fetch(ctx)
	if !errors.Is(err, tired) {
		t.Error(err)
	}
}
