package installer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"clawhub.example/clawhub/installer/internal/advisory"
	"clawhub.example/clawhub/installer/internal/lockfile"
	"clawhub.example/clawhub/installer/internal/source"
	"clawhub.example/clawhub/installer/internal/workdir"
	"clawhub.example/clawhub/internal/wire"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill"
)

// Errors of [Installer.Restore].
var (
	// ErrNoLock means that the work folder has no lock to restore from.
	ErrNoLock = errors.New("no lock")
	// ErrNotLocked means that the lock has no skill that meets a request.
	ErrNotLocked = errors.New("not in the lock")
	// ErrNotCached means that an offline restore would need the network.
	ErrNotCached = errors.New("not in the cache")
)

// RestoreOptions govern [Installer.Restore].
type RestoreOptions struct {
	InstallOptions
	// Only narrows the restore to the locked skills that meet these requests,
	// whose Registry is ignored.
	Only []Request
	// Frozen never writes skills.lock. Otherwise what the stock clients have
	// pinned or uninstalled is first taken over, and a work folder that has only
	// their lock.json is restored from that.
	Frozen bool
	// Prune removes the skills that we installed and the lock no longer lists,
	// keeping a backup of edits. Without it they are reported as skipped.
	Prune bool
	// Offline takes files from the cache and from this machine only.
	Offline bool
	// Mirror is a registry to ask before each skill's own, which is then asked
	// only for what the mirror lacks. The lock keeps its sources.
	Mirror string
}

// Restore makes the skills folder match skills.lock, by digest and in parallel.
// It resolves nothing, and fetches no files that are in place or in the cache.
// Meanwhile it asks each registry for advisories, and fails the versions that
// are revoked. Local edits to the locked version stay; edits to another version
// fail that skill, unless Force is set. Errors are as for [Installer.Install].
func (in *Installer) Restore(ctx context.Context, opts RestoreOptions) (_ []Result, err error) {
	if opts.Mirror != "" {
		if opts.Mirror, err = api.CanonicalURL(opts.Mirror); err != nil {
			return nil, err
		}
	}
	in = new(*in)
	in.cfg.Registry = cmp.Or(opts.Mirror, in.cfg.Registry) // its advisories hold for every skill
	in.dir.Frozen = opts.Frozen
	state, err := in.dir.Read(ctx)
	if err != nil {
		return nil, err
	}
	if !state.HasLock() {
		return in.restoreStock(ctx, state, opts)
	}
	if !opts.DryRun && !opts.Frozen {
		if state, err = in.repair(ctx, state, nil); err != nil {
			return nil, explainWrite(err)
		}
	}
	// First, so that a skill that moved to another folder is never there twice.
	extras, err := in.prune(ctx, state, opts)
	if err != nil {
		return nil, explainWrite(err)
	}
	jobs := in.planRestore(state, &opts)
	var asking sync.WaitGroup
	defer asking.Wait()
	if in.awaitAdvice = asking.Wait; !opts.Offline {
		locked := in.inquireAboutLocked(jobs, opts.Mirror)
		asking.Go(func() { in.consultBriefly(ctx, locked) })
	}
	decideAll(jobs, state, opts.Force)
	in.land(ctx, jobs, opts.InstallOptions)
	return append(resultsOf(jobs), extras...), nil
}

// inquireAboutLocked spares the registries behind a mirror, which may be out of
// reach. A registry that the lock names stands in for no other.
func (in *Installer) inquireAboutLocked(jobs []*job, mirror string) inquiries {
	all := inquiries{}
	standsIn := mirror != "" && !slices.ContainsFunc(jobs, func(j *job) bool { return j.entry.Source == mirror })
	for _, j := range jobs {
		switch {
		case j.done():
		case standsIn && !j.entry.Direct():
			all.add(mirror, advisory.Subject{Digest: j.entry.Digest})
		default:
			in.inquireAbout(all, j.entry)
		}
	}
	return all
}

// restoreStock installs the versions in the stock clients' lock.json, which has no digests to go by.
func (in *Installer) restoreStock(ctx context.Context, state *workdir.State, opts RestoreOptions) ([]Result, error) {
	if opts.Frozen || opts.Offline || len(opts.Only) > 0 || !lockfile.Exists(state.Root) {
		return nil, refuse(ErrNoLock, "there is no %s to restore from", lockfile.Path(state.Root))
	}
	var jobs []*job
	for _, name := range state.Names() {
		o := state.Occupant(name)
		j := &job{ref: skill.Ref{Owner: o.Skill.Owner, Slug: o.Skill.Slug, Want: o.Skill.Version}, stays: true}
		j.Skill = describe(o, o.Skill)
		j.fail(in.complete(j, o, ""))
		j.entry.Source = cmp.Or(opts.Mirror, j.entry.Source)
		if _, err := skill.ParseRef(j.ref.String()); o.Foreign || err != nil {
			j.Reason = "it comes from no registry that we know; restore it with the client that installed it"
			j.leave(Skipped)
		}
		jobs = append(jobs, j)
	}
	return in.run(ctx, state, jobs, opts.InstallOptions)
}

func (in *Installer) planRestore(state *workdir.State, opts *RestoreOptions) []*job {
	var jobs []*job
	met, folders := map[Request]bool{}, map[string]string{}
	for _, name := range state.Names() {
		o := state.Occupant(name)
		if o.Locked == nil {
			continue
		}
		wanted := len(opts.Only) == 0
		for _, req := range opts.Only {
			if in.meets(o, req) {
				wanted, met[req] = true, true
			}
		}
		if !wanted {
			continue
		}
		o.Shed()
		j := &job{restore: opts, occupant: o, entry: *o.Locked, ref: o.Locked.Ref(), release: lockedRelease(*o.Locked)}
		if j.Skill = describe(o, j.entry); isLockedSkill(o) {
			j.held = o.Skill
		}
		if other, taken := folders[strings.ToLower(name)]; taken {
			j.fail(refuse(ErrOccupied, "the lock lists both %s and %s, which are one folder on macOS and Windows; uninstall one", other, name))
		}
		folders[strings.ToLower(name)] = name
		jobs = append(jobs, j)
	}
	for _, req := range opts.Only {
		if !met[req] {
			j := &job{}
			j.Name, j.Owner, j.Slug = cmp.Or(req.As, req.Ref.Slug), req.Ref.Owner, cmp.Or(req.Ref.Slug, source.Redact(req.Source))
			j.fail(refuse(ErrNotLocked, "%s does not list it%s; to change the lock, leave out --frozen and --offline", lockfile.Path(state.Root), atWant(req.Ref)))
			jobs, met[req] = append(jobs, j), true
		}
	}
	return jobs
}

func atWant(ref skill.Ref) string {
	if ref.Want == "" {
		return ""
	}
	return " at " + ref.Want
}

// meets reports whether o's lock entry is what req asks for.
func (in *Installer) meets(o *workdir.Occupant, req Request) bool {
	locked, want := *o.Locked, req.Ref.Want
	if req.Source != "" {
		cwd, _ := os.Getwd() // only a relative path misses it
		s, err := source.Parse(req.Source, cwd)
		if want = cmp.Or(s.Ref, want); err != nil || s.Record(in.dir.Root) != locked.Source {
			return false
		}
	} else if !answersTo(locked, req.Ref, "") && (req.Ref.Owner != "" || req.Ref.Slug != o.Name) {
		return false
	}
	if req.As != "" && req.As != o.Name {
		return false
	}
	// Only the registry knows where a tag points now, so it must be the one on record.
	parsed, _ := skill.ParseWant(want)
	return want == "" || want == cmp.Or(locked.Range, skill.LatestTag) || want == locked.Version || parsed.Tag == "" && satisfies(locked.Version, want)
}

func lockedRelease(e lockfile.Entry) api.Release {
	release := api.Release{Owner: e.Owner, Slug: e.Slug, Version: e.Version, Digest: e.Digest}
	if e.GitHub.Repo != "" {
		release.GitHub = &api.GitHubSource{Repo: e.GitHub.Repo, Path: e.GitHub.Path, Commit: e.Version}
	}
	return release
}

// isLockedSkill reports whether o's folder holds the skill that the lock lists, at any version.
func isLockedSkill(o *workdir.Occupant) bool {
	held, locked := o.Skill, *o.Locked
	if held.Direct() || locked.Direct() {
		return sameSkill(held, locked)
	}
	return !o.Foreign && answersTo(locked, held.Ref(), "")
}

// decideRestore is [job.decide] where the lock has the last word: over pins, and over whatever we installed before.
func (j *job) decideRestore(state *workdir.State, force bool) error {
	o := j.occupant
	if o.Locked != nil {
		j.entry.Pin = o.Locked.Pin
	}
	if o.Locked == nil || *o.Locked != j.entry {
		return errors.New("its entry in the lock changed during the restore; run it again")
	}
	untouched, known, err := j.findEdits()
	if err != nil {
		return err
	}
	j.Skill, j.Action, j.Previous = describe(o, j.entry), Installed, ""
	same := isLockedSkill(o)
	current := o.Present && same && j.isInstalled()
	switch {
	case current && o.Ours() && (untouched || !force):
		j.keepFiles(state, known)
		return nil
	case !o.Present, untouched && (same || o.Ours()):
		j.step = stepWrite
	case force:
		j.step = stepBackUpAndWrite
	case untouched:
		return refuse(ErrOccupied, "%s belongs to %s, which another client installed\nPass --force to replace it and keep a backup", o.Path, o.Skill.Ref().Name())
	case known:
		return j.refuseEdits()
	default:
		return refuse(ErrOccupied, "%s holds files that may be your own\nPass --force to replace it and keep a backup", o.Path)
	}
	switch {
	case current && untouched:
		j.Action = Adopted
	case o.Present && same && !current:
		j.Action, j.Previous = Updated, o.Skill.Version
	}
	return nil
}

// fetchLocked gets the files of a restore that the cache lacks.
func (in *Installer) fetchLocked(ctx context.Context, j *job, progress *meter) (err error) {
	switch {
	case j.restore.Offline && (!j.entry.Direct() || source.IsGit(j.entry.Source)):
		return refuse(ErrNotCached, "version %s is not in the cache; run once without --offline", j.entry.Version)
	case j.entry.Direct():
		return in.fetchDirect(ctx, j)
	}
	own, err := api.CanonicalURL(j.entry.Source)
	if err != nil {
		return fmt.Errorf("its source in the lock cannot be used: %w", err)
	}
	for _, registry := range slices.Compact([]string{cmp.Or(j.restore.Mirror, own), own}) {
		var failure error
		if j.client, failure = in.cfg.Client(registry); failure == nil {
			j.release = lockedRelease(j.entry)
			if j.release.GitHub != nil && registry != own {
				failure = j.findMirroredCommit(ctx)
			}
		}
		if failure == nil {
			failure = j.fetch(ctx, progress)
		}
		if failure == nil {
			return nil
		}
		if err = errors.Join(err, failure); api.StatusOf(failure) != http.StatusNotFound {
			return err
		}
	}
	return fmt.Errorf("%w\nIf it is private, run `clawhub login --registry %s`; if version %s was withdrawn, run `clawhub update %s`", err, own, j.entry.Version, j.Name)
}

// findMirroredCommit points the job's release at a mirror's copy of its commit,
// whose version ends in the commit. Without one, GitHub is left to serve it.
func (j *job) findMirroredCommit(ctx context.Context) error {
	const newest = 200
	page, err := j.client.Versions(ctx, j.entry.Ref(), api.Paging{Limit: newest})
	if err != nil {
		return fmt.Errorf("%w (asked %s)", err, j.client.URL())
	}
	for _, v := range page.Items {
		if strings.HasSuffix(v.Version, wire.CommitMark+j.entry.Version) {
			j.release.Version, j.release.GitHub = v.Version, nil
		}
	}
	return nil
}
