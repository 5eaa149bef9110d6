package gittree

import (
	"slices"
	"strings"
)

// filters are the names of the clean filters that .gitattributes could make git run.
type filters []string

func (r *Repo) cleanFilters() filters {
	// git config fails when nothing matches.
	keys, _ := r.Git("config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	var names filters
	for key := range strings.SplitSeq(keys, "\x00") {
		if key != "" {
			names = append(names, key[len("filter."):strings.LastIndexByte(key, '.')])
		}
	}
	return slices.Compact(names)
}

// off returns the options under which git runs none of them.
func (f filters) off() []string {
	var options []string
	for _, name := range f {
		for _, key := range []string{"clean", "process", "required"} {
			options = append(options, "-c", "filter."+name+"."+key+"=")
		}
	}
	return options
}

func (r *Repo) markFiltered(files []*diskFile, filters filters) error {
	if len(filters) == 0 {
		return nil
	}
	var paths strings.Builder
	for _, file := range files {
		paths.WriteString(file.path + "\x00")
	}
	command := r.command("check-attr", "-z", "--stdin", "filter")
	command.Stdin = strings.NewReader(paths.String())
	out, err := output(command)
	// Each answer is a path, the attribute and its value.
	for i, answers := 0, strings.Split(out, "\x00"); i < len(files) && 3*i+2 < len(answers); i++ {
		files[i].filtered = slices.Contains(filters, answers[3*i+2])
	}
	return err
}
