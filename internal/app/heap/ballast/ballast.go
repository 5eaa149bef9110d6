// Package ballast keeps the garbage collector from running while the libraries
// initialise, which is a fifth of the program's start. It imports nothing, so
// that it is initialised before them.
package ballast

// weight is never touched, and so takes no memory from the system.
var weight = make([]byte, 16<<20)

// Drop gives the ballast up, and returns its size.
func Drop() (size int) {
	size, weight = len(weight), nil
	return size
}
