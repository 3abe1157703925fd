package atomicfile

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzMarshalJSONIndentsAsTheLibraryDoes(f *testing.F) {
	for _, seed := range []string{`1`, `""`, `[]`, `[{}, [[]], null]`, `{"a\\": {"\"": ["<{,:}>", "\\\"", -1e3]}, "b": {}}`, "not JSON: \\\"\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, v := range []any{json.RawMessage(text), text, map[string][]string{text: {text}}} {
			var want bytes.Buffer
			encoder := json.NewEncoder(&want)
			encoder.SetEscapeHTML(false)
			encoder.SetIndent("", "  ")
			wantErr := encoder.Encode(v)
			if got, err := MarshalJSON(v); !bytes.Equal(got, want.Bytes()) || (err == nil) != (wantErr == nil) {
				t.Errorf("got %s, %v\nwant %s, %v", got, err, &want, wantErr)
			}
		}
	})
}
