package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// doubler answers each number with its double, after a delay.
type doubler struct {
	*Batcher[int, int]
	log   sync.Mutex
	sizes []int
}

func newDoubler(life context.Context, delay time.Duration, fault func(question int) error) *doubler {
	d := &doubler{}
	d.Batcher = NewBatcher(life, func(ctx context.Context, questions []int) (answers []int, err error) {
		d.log.Lock()
		d.sizes = append(d.sizes, len(questions))
		d.log.Unlock()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(delay):
		}
		for _, question := range questions {
			if fault != nil {
				err = errors.Join(err, fault(question))
			}
			answers = append(answers, 2*question)
		}
		return answers, err
	})
	return d
}

// askAll asks for the numbers below n in order, all at one moment, and returns what failed.
func (d *doubler) askAll(t *testing.T, n int, contextOf func(question int) context.Context) map[int]error {
	var asking sync.WaitGroup
	failed := map[int]error{}
	fail := func(question int, err error) {
		d.log.Lock()
		defer d.log.Unlock()
		failed[question] = err
	}
	for question := range n {
		ctx := t.Context()
		if contextOf != nil {
			ctx = contextOf(question)
		}
		asking.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					fail(question, fmt.Errorf("panic: %v", cause))
				}
			}()
			if answer, err := d.Ask(ctx, question); err != nil {
				fail(question, err)
			} else if answer != 2*question {
				t.Errorf("%d was answered with %d", question, answer)
			}
		})
		synctest.Wait()
	}
	asking.Wait()
	synctest.Wait()
	return failed
}

func TestLookupsThatArriveTogetherShareQueries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler(t.Context(), time.Millisecond, nil)
		for range 2 { // the second time from idle again
			d.sizes = nil
			if failed := d.askAll(t, maxBatchedLookups+8, nil); len(failed) > 0 || !slices.Equal(d.sizes, []int{1, maxBatchedLookups, 7}) {
				t.Errorf("queries of %v look-ups; failed: %v", d.sizes, failed)
			}
		}
	})
}

func TestASlowQueryBarelyDelaysTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		newDoubler(t.Context(), time.Minute, nil).askAll(t, 5, nil)
		if took := time.Since(began); took != time.Minute+maxBatchWait {
			t.Errorf("two queries of a minute took %s", took)
		}
	})
}

func TestACallerWhoLeavesFailsNobodyElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		failed := newDoubler(t.Context(), time.Minute, nil).askAll(t, 5, func(question int) context.Context {
			if question < 2 { // the one who asks alone, and the first of the batch
				return impatient
			}
			return t.Context()
		})
		if len(failed) != 2 || !errors.Is(failed[0], context.DeadlineExceeded) || !errors.Is(failed[1], context.DeadlineExceeded) {
			t.Errorf("failed: %v", failed)
		}
	})
}

func TestAnAbandonedQueryEndsWithTheBatcher(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		life, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		d := newDoubler(life, time.Minute, nil)
		d.askAll(t, 5, func(int) context.Context { return life })
		if d.running != 0 {
			t.Errorf("%d queries still run", d.running)
		}
	})
}

func TestOnlyAnOutageFailsAWholeBatch(t *testing.T) {
	for name, test := range map[string]struct {
		fault           func() error
		failed, queries int
	}{
		"an error":  {func() error { return errors.New("a damaged row") }, 1, 6},
		"a panic":   {func() error { panic("a damaged row") }, 1, 6},
		"an outage": {func() error { return errLost }, 4, 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := newDoubler(t.Context(), time.Millisecond, func(question int) error {
					if question == 3 {
						return test.fault()
					}
					return nil
				})
				if failed := d.askAll(t, 5, nil); len(failed) != test.failed || failed[3] == nil || len(d.sizes) != test.queries {
					t.Errorf("queries of %v look-ups; failed: %v", d.sizes, failed)
				}
			})
		})
	}
}
