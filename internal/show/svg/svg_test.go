package svg

import (
	"encoding/xml"
	"slices"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	d := Drawing{Top: 30}
	d.Text(1, 2, "", "<b>&\x00")
	d.Text(1, 2, "", "")
	var got struct {
		Height string   `xml:"height,attr"`
		Title  string   `xml:"title"`
		Texts  []string `xml:"text"`
	}
	if err := xml.Unmarshal(d.Document(100, 10, "</title>"), &got); err != nil {
		t.Fatal(err)
	}
	if got.Height != "40" || got.Title != "</title>" || !slices.Equal(got.Texts, []string{`<b>&\x00`}) {
		t.Errorf("got %+v", got)
	}
}

func TestShorten(t *testing.T) {
	for text, want := range map[string]string{"abcde": "abcde", "abcdef": "abcd…", "日本語": "日本…", "a\nb": `a\nb`} {
		if got := Shorten(text, 5); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
