// Sends server.cc requests, and prints "done 3" for every three.
//
//	./client PORT SECONDS
package main

import (
	"fmt"
	"net"
	"os"
	"time"
)

//go:noinline
func encodeRequest() byte {
	x := uint64(1)
	for i := 0; i < 400000; i++ {
		x = x*6364136223846793005 + 1
	}
	return byte(x)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	server, err := net.Dial("tcp", "127.0.0.1:"+os.Args[1])
	check(err)
	length, err := time.ParseDuration(os.Args[2] + "s")
	check(err)
	for start := time.Now(); time.Since(start) < length; fmt.Println("done 3") {
		for i := 0; i < 3; i++ {
			message := []byte{encodeRequest()}
			_, err = server.Write(message)
			check(err)
			_, err = server.Read(message)
			check(err)
			time.Sleep(3 * time.Millisecond)
		}
	}
}
