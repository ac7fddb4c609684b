package machines

import (
	"net/http"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
)

// These two tell a phone which apps may use the domain's passkeys.

func (a *API) publishAppleApps(w http.ResponseWriter, _ *http.Request) error {
	site := a.Passkeys
	if site == nil || site.Apple == nil {
		return fault.NotFound
	}
	return web.OK(w, map[string]map[string][]string{"webcredentials": {"apps": site.Apple}})
}

type assetLink struct {
	Relation []string   `json:"relation"`
	Target   androidApp `json:"target"`
}

type androidApp struct {
	Namespace    string   `json:"namespace"`
	Package      string   `json:"package_name"`
	Fingerprints []string `json:"sha256_cert_fingerprints"`
}

func (a *API) publishAndroidApps(w http.ResponseWriter, _ *http.Request) error {
	site := a.Passkeys
	if site == nil || site.Android == nil {
		return fault.NotFound
	}
	relations := []string{"delegate_permission/common.handle_all_urls", "delegate_permission/common.get_login_creds"}
	return web.OK(w, web.MapAll(site.Android, func(name string) assetLink {
		return assetLink{relations, androidApp{"android_app", name, site.AndroidFingerprints()}}
	}))
}
