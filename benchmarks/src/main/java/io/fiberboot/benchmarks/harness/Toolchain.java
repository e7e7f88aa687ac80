package io.fiberboot.benchmarks.harness;

import java.util.List;

/** How to build the optional peer programs. */
public enum Toolchain {
    GO("go version", "go build -o target/peer-go src/main/go/peer.go", "target/peer-go"),
    BOOST(
            "g++ -E -x c++ -include boost/fiber/algo/algorithm.hpp /dev/null -o /dev/null",
            "g++ -std=c++17 -O3 -DNDEBUG -pthread -o target/peer-boost src/main/cpp/peer.cpp -lboost_fiber -lboost_context",
            "target/peer-boost");

    private final String check;
    private final String build;
    private final String program;

    Toolchain(String check, String build, String program) {
        this.check = check;
        this.build = build;
        this.program = program;
    }

    /** Returns a command that succeeds if the toolchain is installed. */
    List<String> check() {
        return List.of("sh", "-c", check);
    }

    List<String> build() {
        return List.of("sh", "-c", build);
    }

    String program() {
        return program;
    }
}
