package io.fiberboot.libraries

import io.fiberboot.annotation.FiberAsync
import io.fiberboot.annotation.FiberPriority
import java.util.concurrent.CompletableFuture

open class UnitFunctions {
    @FiberAsync
    open fun plain(work: Runnable, times: Int = 1) = repeat(times) { work.run() }

    @FiberAsync
    open fun nullable(work: Runnable?): Unit? = work?.run()
}

open class SuspendFunction {
    @FiberAsync
    open suspend fun run() {}
}

open class SuspendFunctionInAGroup {
    @FiberPriority(group = "partner")
    open suspend fun run() {}
}

class FinalClass {
    @FiberAsync
    fun run() {}
}

open class FinalFunction {
    @FiberAsync
    fun run() {}
}

interface Worker {
    fun work(): CompletableFuture<String>
}

class FinalWorker : Worker {
    @FiberAsync
    override fun work(): CompletableFuture<String> = CompletableFuture.completedFuture(Thread.currentThread().name)
}
