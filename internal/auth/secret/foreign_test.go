package secret

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pin.internal/identity/internal/platform/fault"
)

// Python's hashlib, bcrypt and argon2-cffi made these hashes.
const (
	foreignPassword = "пароль one"
	foreignSalt     = "$++9zaXh0ZWVuIGJ5dGVzIQ"
	sha1Tail        = foreignSalt + "$0Xi+n7h2dHbkFmwzOMPw3D0sD0FVhKdpNi0NjOll+cfI8nzJlBOrgqjK5X5kff5ltxn/zlL9kJomGCfpJPEtWw"
	sha256Tail      = foreignSalt + "$5wMQjEHUmn5t/DCv5YI6Z8SToglTfstBv8jLoCQv0k0"
	sha512Tail      = foreignSalt + "$Szv66cuKcF/mhFouJjVsgnQWvR8IDMGFcXqhVo7rlX2bdFHI4Ol8YLvLlzOl05h3FVQo/rPltt6nUqii0J5hAg"
	argon2Tail      = foreignSalt + "$NDX9W6hLpBCE1Ye196d+jszHD6UGBDNR"
	bcryptTail      = "$BsGJxwbTx5ttGwZWlsgt5eS8rqdjO9ONj/NGhwo4gDeiKJhAoyAb."
)

func assertMatch(t *testing.T, hash Hash, guess Text, want bool) {
	t.Helper()
	hasher := NewHasher(1, 0)
	hasher.ownTime.Store(1) // so that no work is added
	if got, err := hasher.Matches(t.Context(), hash, guess); err != nil || got != want {
		t.Errorf("%q against %s: %t, %v", guess.Reveal(), string(hash), got, err)
	}
}

func TestAForeignHashMatchesOnlyItsPasswordAndIsThenReplaced(t *testing.T) {
	for _, hash := range []Hash{
		"$argon2id$v=19$m=64,t=3,p=2" + argon2Tail,
		"$argon2i$v=19$m=64,t=3,p=1" + foreignSalt + "$ejYLFYeRrr5xtC2kIMipXlKwZwJjsepIUgzOA3MNiDM",
		"$pbkdf2-sha1$i=100" + sha1Tail, "$pbkdf2$i=100,l=64" + sha1Tail,
		"$pbkdf2-sha256$i=100" + sha256Tail + "=", "$pbkdf2-sha512$i=100" + sha512Tail,
		Hash("$pbkdf2-sha256$100" + strings.ReplaceAll(sha256Tail, "+", ".")),
		"$2a$04" + bcryptTail, "$2b$04" + bcryptTail, "$2y$04" + bcryptTail,
		"$argon2id$v=19$m=64,p=2,t=3" + argon2Tail, "{bcrypt}$2a$04" + bcryptTail,
		// Django made these two. The last is laid out as ASP.NET Identity's version 3.
		"pbkdf2_sha256$100$saltAsText123456$OcGR7UP32DVWE3q/ZW/4kxFqCXjAUXqDYOS7eHG0120=",
		"argon2$argon2id$v=19$m=102400,t=2,p=8$c2FsdEFzVGV4dDEyMzQ1Ng$7e++30PbWrYxZF9dNMe/cn/vswJUTtbm3CgF3wTFsrQ",
		"AQAAAAIAAABkAAAAEHNpeHRlZW4gYnl0ZXMhISFTaXRl4N0ki2nsES6O5DDyO6xhrLjwwMciuh+pvyS/uA==",
	} {
		assertMatch(t, hash, foreignPassword, true)
		assertMatch(t, hash, foreignPassword+" ", false)
		if hash.IsCurrent() || !hash.NeedsReplacing(foreignPassword) {
			t.Errorf("%s is kept", string(hash))
		}
	}
}

func TestAPasswordThatWasHashedDecomposedWorksBeforeAndAfterItsHashIsReplaced(t *testing.T) {
	const decomposed = "cafe\u0301"
	assertMatch(t, "$pbkdf2-sha256$i=100"+foreignSalt+"$W/Z9FMYvOVAMxnPX6dSmng", decomposed, true)
	own, err := NewHasher(1, 0).Hash(t.Context(), decomposed, NewSalt())
	if err != nil || !own.IsCurrent() || own.NeedsReplacing(decomposed) {
		t.Fatalf("our own hash is not current: %v", err)
	}
	assertMatch(t, own, decomposed, true)
	assertMatch(t, own, "caf\u00e9", true)
}

func TestAPasswordOfWhichBcryptReadsOnlyTheStartWorksAndKeepsItsHash(t *testing.T) {
	const hash Hash = "$2b$04$H16VF8EeeWbINpLDYIkq3eV1i3veAYGbYlFdrlSeg3LAzS7R3pmjm"
	start := Text(strings.Repeat("x", 72))
	assertMatch(t, hash, start+"the rest", true)
	assertMatch(t, hash, start[1:], false)
	if hash.NeedsReplacing(start+"the rest") || hash.NeedsReplacing(start) {
		t.Error("an unchecked ending would become the password")
	}
}

func TestANULDoesNotStandInForAnEmptyPassword(t *testing.T) {
	assertMatch(t, "$2b$04$B3LKeJRqwPlSTS9iuOcCtenb9of6sM1KZ4qFMCuZb1SpgBN1JLF36", "\x00", false)
	assertMatch(t, "$pbkdf2-sha256$i=100"+foreignSalt+"$Fjs8zHEYQC5ODXJlAD7Y7w", "\x00", false)
}

func TestTheUsualCostsAreWithinTheLimits(t *testing.T) {
	for _, hash := range []Hash{
		"$argon2id$v=19$m=7168,t=5,p=1" + argon2Tail, "$argon2id$v=19$m=65536,t=10,p=16" + argon2Tail,
		"$pbkdf2-sha1$i=1300000" + sha1Tail, "$pbkdf2-sha256$i=600000" + sha256Tail, "$pbkdf2-sha512$i=210000" + sha512Tail,
		"$2a$10" + bcryptTail, "$2a$13" + bcryptTail,
	} {
		if err := hash.Check(); err != nil {
			t.Errorf("%s: %v", string(hash), err)
		}
	}
}

func TestAHashThatCannotBeVerifiedIsRefusedWithItsCause(t *testing.T) {
	for hash, cause := range map[Hash]string{
		"$argon2d$v=19$m=64,t=3,p=2" + argon2Tail:            "Argon2d is not supported",
		"$argon2id$v=16$m=64,t=3,p=2" + argon2Tail:           "version 1.3",
		"$argon2i$m=64,t=3,p=2" + argon2Tail:                 "version 1.3",
		"$argon2id$v=19$m=131073,t=1,p=1" + argon2Tail:       "memory in KiB is 131073",
		"$argon2id$v=19$m=4294967360,t=1,p=1" + argon2Tail:   "memory",
		"$argon2id$v=19$m=8,t=1,p=2" + argon2Tail:            "memory",
		"$argon2id$v=19$m=65536,t=11,p=1" + argon2Tail:       "passes is 11",
		"$argon2id$v=19$m=64,t=0,p=1" + argon2Tail:           "passes is 0",
		"$argon2id$v=19$m=64,t=1,p=0" + argon2Tail:           "parallelism is 0",
		"$argon2id$v=19$m=4096,t=1,p=257" + argon2Tail:       "parallelism is 257",
		"$argon2id$v=19$m=64,t=1,p=1,keyid=AA" + argon2Tail:  "not of the form",
		"$argon2id$v=19$m=64,t=1,p=1" + foreignSalt + "$":    "digest has 0 bytes",
		"$pbkdf2-sha256$i=100" + foreignSalt + "$5wMQ":       "digest has 3 bytes",
		"$pbkdf2-sha256$i=100$c2FsdA$W/Z9FMYvOVAMxnPX6dSmng": "salt has 4 bytes",
		"$pbkdf2-sha256$i=100" + sha256Tail + "!":            "not base64",
		"$pbkdf2-sha256$i=2000001" + sha256Tail:              "iterations is 2000001",
		"$pbkdf2-sha512$i=1000001" + sha512Tail:              "iterations is 1000001",
		"$pbkdf2-sha1$i=99999999999999999999" + sha1Tail:     "iterations",
		"$pbkdf2-md5$i=100" + sha1Tail:                       "not of the form",
		"$2a$14" + bcryptTail:                                "cost is 14",
		"$2x$04" + bcryptTail:                                "not a bcrypt string",
		"$2a$04" + bcryptTail + "a":                          "not a bcrypt string",
		"$scrypt$ln=16,r=8,p=1" + sha256Tail:                 "not a PHC string",
		Hash("$pbkdf2$i=1" + strings.Repeat(sha1Tail, 5)):    "longer than 512",
	} {
		err := hash.Check()
		if text := fmt.Sprint(err); !strings.Contains(text, cause) || strings.Contains(text, string(hash[len(hash)-8:])) {
			t.Errorf("%s: got %v, want %q", string(hash), err, cause)
		}
		if matched, err := NewHasher(1, 0).Matches(t.Context(), hash, foreignPassword); matched || err == nil {
			t.Errorf("%s was compared", string(hash))
		}
	}
}

func TestAHashWaitsUntilItsMemoryIsFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hasher := NewHasher(2, 0)
		leave, _ := hasher.enter(t.Context(), ownMemoryKiB)
		ctx, giveUp := context.WithCancel(t.Context())
		var err error
		go func() { _, err = hasher.Matches(ctx, "$argon2id$v=19$m=131072,t=1,p=1"+argon2Tail, "guess") }()
		synctest.Wait()
		giveUp()
		synctest.Wait()
		leave()
		if !errors.Is(err, fault.Unavailable) || hasher.Pending() != 0 || !hasher.memoryKiB.TryAcquire(maxMemoryKiB) {
			t.Errorf("got %v, with %d pending", err, hasher.Pending())
		}
	})
}

func TestACheapHashIsToppedUpToTheWorkOfOurOwn(t *testing.T) {
	const own = 40 * time.Millisecond
	for times, want := range map[[2]time.Duration]uint32{
		{0, own}: ownMemoryKiB, {own / 2, own}: ownMemoryKiB / 2, {own, own}: 0, {3 * own, own}: 0, {own, 0}: ownMemoryKiB,
	} {
		if got := shortfallKiB(times[0], times[1]); got != want {
			t.Errorf("%v: got %d, want %d", times, got, want)
		}
	}
	hasher := NewHasher(1, 0)
	if _, err := hasher.Matches(t.Context(), "", "guess"); err != nil || hasher.ownTime.Load() == 0 {
		t.Errorf("the decoy was not measured: %v", err)
	}
}

func TestAHashNeverPrints(t *testing.T) {
	var out strings.Builder
	form := struct{ Hash Hash }{"$2a$04" + bcryptTail}
	fmt.Fprintf(&out, "%v %#v %s", form, form, form.Hash)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "hash", form.Hash)
	if strings.Count(out.String(), redacted) != 4 {
		t.Error(out.String())
	}
}
