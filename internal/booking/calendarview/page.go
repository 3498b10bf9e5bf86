package calendarview

import (
	"bytes"
	_ "embed"
	"html/template"
	"sync"

	"github.com/allot/allot/internal/show/printable"
	"github.com/allot/allot/internal/syntax/when"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"time": when.Format, "text": printable.Lines, "outageID": OutageID, "limits": Limits}
	return template.Must(template.New("page").Funcs(functions).Parse(pageSource))
})

// HTML returns a page with the picture above its tables. It has no scripts and no forms.
func (p *Picture) HTML(queue string) ([]byte, error) {
	picture, err := p.SVG()
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = pageTemplate().Execute(&page, struct {
		*View
		Queue string
		// Picture has had every user's text escaped as it was drawn.
		Picture template.HTML
	}{p.View, queue, template.HTML(picture)})
	return page.Bytes(), err
}
