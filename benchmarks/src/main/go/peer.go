// The micro-benchmarks on goroutines. Arguments: the work, the threads, the warm-up rounds, the measured rounds.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

const operations = 1_000_000

func together(tasks int, task func()) {
	var finished sync.WaitGroup
	finished.Add(tasks)
	body := func() {
		task()
		finished.Done()
	}
	for i := 0; i < tasks; i++ {
		go body()
	}
	finished.Wait()
}

func yield() {
	together(100, func() {
		for i := 0; i < operations/100; i++ {
			runtime.Gosched()
		}
	})
}

func wake() {
	ping, pong := make(chan struct{}, 1), make(chan struct{}, 1)
	go func() {
		for range ping {
			pong <- struct{}{}
		}
	}()
	for i := 0; i < operations/2; i++ {
		ping <- struct{}{}
		<-pong
	}
	close(ping)
}

func spawn() {
	for i := 0; i < operations/10_000; i++ {
		together(10_000, func() {})
	}
}

func sum(parent chan<- int64, first, leaves int64) {
	if leaves == 1 {
		parent <- first
		return
	}
	children := make(chan int64, 10)
	for i := int64(0); i < 10; i++ {
		go sum(children, first+i*leaves/10, leaves/10)
	}
	var total int64
	for i := 0; i < 10; i++ {
		total += <-children
	}
	parent <- total
}

func skynet() {
	root := make(chan int64, 1)
	go sum(root, 0, operations)
	if total := <-root; total != operations*(operations-1)/2 {
		log.Fatalf("The leaves were summed to %d", total)
	}
}

func number(argument int) int {
	value, err := strconv.Atoi(os.Args[argument])
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	work := map[string]func(){"yield": yield, "wake": wake, "spawn": spawn, "skynet": skynet}[os.Args[1]]
	runtime.GOMAXPROCS(number(2))
	millisPerRound := func(rounds int) float64 {
		start := time.Now()
		for i := 0; i < rounds; i++ {
			work()
		}
		return time.Since(start).Seconds() * 1e3 / float64(rounds)
	}
	millisPerRound(number(3))
	millis := millisPerRound(number(4))
	fmt.Printf("MILLIS=%f\nNANOS=%f\n", millis, millis*1e6/operations)
}
