package installer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"clawhub.example/clawhub/installer/internal/lockfile"
	"clawhub.example/clawhub/installer/internal/source"
	"clawhub.example/clawhub/installer/internal/workdir"
	"clawhub.example/clawhub/installer/openclaw"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/bundle"
)

const (
	// batchSize bounds the downloads that are fetched before any is placed or set aside.
	batchSize = 64
	// commitBytes of files may wait for further batches, as every commit rewrites the lockfiles whole.
	commitBytes = 3 << 20
	workers     = 32
)

// job carries one skill through the steps. Each step passes over jobs that are done.
type job struct {
	Result
	// ref and entry.Source are the request, completed from what is installed.
	ref   skill.Ref
	entry lockfile.Entry
	// named is the folder, archive or repository that the user asked for, if any.
	named *source.Source
	// held is what the folder had at the start, if that is the skill asked for.
	held lockfile.Entry
	// stays is set if the skill keeps its version, and only its records may change.
	stays bool
	// rollsBack is set if the job undoes an update, which leaves none to undo.
	rollsBack bool
	// restore is set if the job keeps to its lock entry.
	restore *RestoreOptions
	// dryRun is set if fetching must leave nothing behind.
	dryRun bool
	// settled is set once nothing is left to do.
	settled bool

	occupant *workdir.Occupant
	// baseline lists the files of held, where only the registry knows them.
	baseline []bundle.File
	client   *api.Client
	release  api.Release
	step     step
	files    *bundle.Bundle
}

func (j *job) done() bool { return j.Err != nil || j.settled }

func (j *job) fail(err error) {
	if err != nil {
		j.Action, j.Err, j.Backup, j.Previous = Failed, explainWrite(err), "", ""
	}
}

// leave ends the job with the skill as it is.
func (j *job) leave(action Action) {
	j.Skill, j.Action, j.Err, j.settled = describe(j.occupant, j.occupant.Skill), action, nil, true
}

// complete gives a job its folder, and fills in what it leaves open from the
// skill there, so that a default or a namesake never takes that skill's place.
func (in *Installer) complete(j *job, o *workdir.Occupant, registry string) error {
	j.occupant, j.Name = o, o.Name
	o.Shed()
	if answersTo(o.Skill, j.ref, registry) && !o.Foreign {
		j.held, j.Skill = o.Skill, describe(o, o.Skill)
		registry = cmp.Or(registry, j.held.Source)
		j.ref = skill.Ref{Owner: cmp.Or(j.held.Owner, j.ref.Owner), Slug: j.held.Slug, Want: cmp.Or(j.ref.Want, j.held.Range)}
	}
	j.entry.Source = cmp.Or(registry, in.cfg.Registry)
	j.Source = cmp.Or(j.Source, j.entry.Source) // so that a failure says who was asked
	return j.checkPin()
}

// run takes planned jobs through every step, and returns their results in order.
func (in *Installer) run(ctx context.Context, state *workdir.State, jobs []*job, opts InstallOptions) (_ []Result, err error) {
	if !opts.DryRun {
		if state, err = in.repair(ctx, state, jobs); err != nil {
			return nil, explainWrite(err)
		}
	}
	for _, j := range jobs {
		defer j.closeFiles()
	}
	in.resolve(ctx, jobs)
	in.preventDowngrades(ctx, jobs)
	jobs = claimFolders(jobs)
	each(jobs, func(j *job) error { return j.findBaseline(ctx) })
	decideAll(jobs, state, opts.Force)
	in.land(ctx, jobs, opts)
	each(jobs, func(j *job) error {
		if j.Action == Updated {
			j.readChangelogs(ctx)
		}
		return nil
	})
	return resultsOf(jobs), nil
}

func decideAll(jobs []*job, state *workdir.State, force bool) {
	each(jobs, func(j *job) error {
		defer j.occupant.Shed()
		return j.decide(state, force)
	})
}

func resultsOf(jobs []*job) []Result {
	results := make([]Result, len(jobs))
	for i, j := range jobs {
		results[i] = j.Result
	}
	return results
}

// claimFolders gives each folder to the first resolved job that needs it, and
// drops a job that only names the same release in another way.
func claimFolders(jobs []*job) []*job {
	var kept []*job
	claimed := map[string]*job{}
	for _, j := range jobs {
		switch first := claimed[j.Name]; {
		case j.done():
		case first == nil:
			claimed[j.Name] = j
		case sameRelease(first.entry, j.entry) && first.entry.Source == j.entry.Source:
			continue
		default:
			j.fail(refuse(ErrOccupied, "%s and %s both need the folder %s; install one of them apart, with --as NAME", first.ref, j.ref, j.Name))
		}
		kept = append(kept, j)
	}
	return kept
}

// land fetches, scans and places decided jobs. A dry run stops after the scan.
func (in *Installer) land(ctx context.Context, jobs []*job, opts InstallOptions) {
	progress := newMeter(jobs, opts.Progress)
	if !opts.DryRun && slices.ContainsFunc(jobs, func(j *job) bool { return j.step.needsFiles() }) {
		defer in.cfg.Cache.trim()
	}
	var waiting []*job
	var held int64
	for batch := range slices.Chunk(jobs, batchSize) {
		each(batch, func(j *job) error {
			j.dryRun = opts.DryRun
			if err := in.obtain(ctx, j, progress); err != nil {
				return err
			}
			return in.vet(ctx, j)
		})
		waiting = append(waiting, batch...)
		for _, j := range batch {
			if j.files != nil {
				held += j.files.Size()
			}
		}
		if held >= commitBytes {
			in.place(ctx, waiting, opts)
			waiting, held = nil, 0
		}
	}
	in.place(ctx, waiting, opts)
}

// place commits the vetted jobs that get the consent they need, and releases the files of all.
func (in *Installer) place(ctx context.Context, jobs []*job, opts InstallOptions) {
	if !opts.DryRun {
		in.seekConsent(ctx, jobs, opts)
		in.confirmReplacements(ctx, jobs, opts.ConfirmReplace)
		each(jobs, func(j *job) error {
			in.keepReplaced(j)
			return nil
		})
		in.commit(ctx, jobs, opts.Force)
	}
	for _, j := range jobs {
		j.closeFiles()
		j.occupant = nil // only the result is needed from here on
	}
}

func (in *Installer) commit(ctx context.Context, jobs []*job, force bool) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.done() || j.step == stepNone })
	if len(jobs) == 0 {
		return
	}
	tx, err := in.dir.Begin(ctx)
	if err == nil {
		defer tx.Close()
		each(jobs, func(j *job) error {
			defer j.closeFiles() // before the lockfiles take their room
			return j.stage(tx, force)
		})
		if err = ctx.Err(); err == nil {
			err = tx.Commit()
		}
	}
	each(jobs, func(*job) error { return err })
}

// stage decides again, as the folder may have changed while it was not locked.
func (j *job) stage(tx *workdir.Tx, force bool) (err error) {
	j.occupant = tx.Occupant(j.Name)
	if err := j.decide(tx.State, force); err != nil {
		return err
	}
	switch {
	case j.step == stepRecord:
		err = tx.Record(j.occupant, j.entry)
	case j.step.needsFiles() && j.files == nil:
		return fmt.Errorf("%s changed during the install; run it again", j.Dir)
	case j.step.needsFiles():
		j.occupant.Previous = j.history(j.occupant)
		j.Backup, err = tx.Put(j.occupant, j.entry, j.files, j.step == stepBackUpAndWrite)
	}
	return err
}

// each runs a step for every job that is not done, in parallel.
func each(jobs []*job, run func(*job) error) {
	// Workers outlast their jobs, as growing a new stack for each costs more than most steps do.
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(jobs); i = int(next.Add(1)) - 1 {
			if j := jobs[i]; !j.done() {
				j.fail(run(j))
			}
		}
	}
	var group sync.WaitGroup
	for range min(workers, len(jobs)) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
}

// confirmReplacements asks about skills that would hide another under a name
// that the user did not type.
func (in *Installer) confirmReplacements(ctx context.Context, jobs []*job, confirm func(Skill, *openclaw.Skill) bool) {
	var inventory *openclaw.Inventory
	for _, j := range jobs {
		if j.Err != nil || j.files == nil {
			continue
		}
		name := j.files.Manifest(j.Name).Exact.Name
		if name == "" || name == j.Slug || name == j.Name {
			continue
		}
		if inventory == nil {
			inventory = in.cfg.Machine.Scan()
		}
		if other := inventory.WouldReplace(j.Dir, name); other != nil && (confirm == nil || !confirm(j.Skill, other)) {
			declined := refuse(ErrDeclined, "it calls itself %q, so it would replace the skill of that name in %s; pass --yes if you want that", name, other.Dir)
			j.fail(cmp.Or(ctx.Err(), declined))
		}
	}
}
