package secret

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAChosenSecretIsTakenIfItIsRandom(t *testing.T) {
	random, bytes := rand.NewChaCha8([32]byte{}), make([]byte, 32)
	for range 300 {
		_, _ = random.Read(bytes)
		for _, text := range []string{hex.EncodeToString(bytes[:16]), hex.EncodeToString(bytes), base64.StdEncoding.EncodeToString(bytes)} {
			if err := CheckChosen(Text(text)); err != nil {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
	for _, text := range []string{
		"Zk3vQ9pX7mW2rT8yB5nC", strings.Repeat("a", 64), strings.Repeat("Zk3$vQ9p", 5), "changeme-changeme-changeme-changeme",
		"0123456789abcdef0123456789abcdef", "abcdefghijklmnopqrstuvwxyz0123456789", "this-is-a-very-secret-secret-for-production",
		"correct-horse-battery-staple-2026", "qwertyuiopasdfghjklzxcvbnm123456", "Zk3vQ9pX7mW2rT8y B5nCq4Lh6Jd1Fs0G",
		"my_super_secret_client_secret_value", "REPLACE_WITH_YOUR_OWN_CLIENT_SECRET", "${SHOP_OIDC_CLIENT_SECRET_PRODUCTION}",
		"__SHOP_OIDC_CLIENT_SECRET_PRODUCTION__", "projects/acme-prod-4821/secrets/shop-oidc/versions/latest",
		"__SHOP_OIDC_CLIENT_KEY_PRODUCTION_EU__", "kv/data/acme-prod-4821/shop-oidc/client-key",
		"op://prod/identity/shop/client-secret", `"Zk3vQ9pX7mW2rT8yB5nCq4Lh6Jd1Fs0G"`, "SECRET=Zk3vQ9pX7mW2rT8yB5nCq4Lh6Jd1Fs0G",
		base64.StdEncoding.EncodeToString([]byte("passwordpasswordpassword1")), base64.StdEncoding.EncodeToString(make([]byte, 32)),
	} {
		if CheckChosen(Text(text)) == nil {
			t.Errorf("%s is taken", text)
		}
	}
}
