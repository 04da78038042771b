package lsp

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
)

// settings are those of gopls that decide which files make up a package. They
// are overheard on their way to gopls. A nil field is one that is not set.
type settings struct{ buildFlags, env []string }

// settingsByFolder has two more keys: initial, and "" for the whole workspace.
type settingsByFolder map[string]settings

const initial = "initializationOptions"

// A scope is one item of a request for settings.
type scope struct{ ScopeURI, Section string }

func parseSettings(data json.RawMessage) (parsed settings) {
	all, _ := protocol.As[protocol.Object](data)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch name[strings.LastIndexByte(name, '.')+1:] { // gopls takes build.env for env
		case "buildFlags":
			parsed.buildFlags, _ = protocol.As[[]string](all[name])
		case "env":
			values, _ := protocol.As[protocol.Object](all[name])
			parsed.env = []string{}
			for _, key := range slices.Sorted(maps.Keys(values)) {
				value, isString := protocol.As[string](values[key])
				if !isString {
					value = string(values[key])
				}
				parsed.env = append(parsed.env, fmt.Sprint(key, "=", value))
			}
		}
	}
	return parsed
}

// at returns the settings for a file: the nearest folder's win.
func (all settingsByFolder) at(path string) (found settings) {
	var keys []string
	for dir := path; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if _, ok := all[dir]; ok {
			keys = append(keys, dir)
			break
		}
	}
	for _, key := range append(keys, "", initial) {
		if found.buildFlags == nil {
			found.buildFlags = all[key].buildFlags
		}
		if found.env == nil {
			found.env = all[key].env
		}
	}
	return found
}

// noteSettings looks at an answer of the editor's to gopls.
func (s *session) noteSettings(m protocol.Message) {
	scopes := s.scopes[m.Key()]
	if scopes == nil {
		return
	}
	delete(s.scopes, m.Key())
	values, _ := protocol.As[[]json.RawMessage](m.Result)
	for i, scope := range scopes[:min(len(scopes), len(values))] {
		if scope.Section == "gopls" {
			folder, parsed := protocol.Path(scope.ScopeURI), parseSettings(values[i])
			if !reflect.DeepEqual(s.settings[folder], parsed) {
				s.surveyAfter(0)
			}
			s.settings[folder] = parsed
		}
	}
}

func (s *session) forgetFolders(data json.RawMessage) {
	params, _ := protocol.As[struct {
		Event struct{ Removed []protocol.Document }
	}](data)
	for _, folder := range params.Event.Removed {
		delete(s.settings, protocol.Path(folder.URI))
	}
	s.surveyAfter(pause)
}
