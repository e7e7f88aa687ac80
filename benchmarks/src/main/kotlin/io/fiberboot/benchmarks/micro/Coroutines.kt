package io.fiberboot.benchmarks.micro

import java.util.concurrent.CountDownLatch
import kotlin.concurrent.thread
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.DelicateCoroutinesApi
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.GlobalScope
import kotlinx.coroutines.Job
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.yield

/** Kotlin's coroutines. Spawned ones have no parent job, whose list of children would slow them down. */
@OptIn(DelicateCoroutinesApi::class)
class Coroutines : Contender {
    /** Nothing else refers to a coroutine that waits for ever, so the collector would take it. */
    private val parked = ArrayList<Job>()

    override fun execute(task: Runnable) {
        GlobalScope.launch { task.run() }
    }

    override fun startYielding(tasks: Int, pace: Pace) {
        val started = CountDownLatch(tasks)
        onEventLoop {
            repeat(tasks) {
                launch {
                    started.countDown()
                    while (pace.tick()) yield()
                }
            }
        }
        started.await()
    }

    override fun startWakingEachOther(pace: Pace) = onEventLoop {
        val turns = List(2) { Channel<Unit>(1) }
        for ((own, other) in listOf(turns, turns.asReversed())) {
            launch {
                do {
                    own.receive()
                    val running = pace.tick()
                    other.send(Unit)
                } while (running)
            }
        }
        turns[0].trySend(Unit)
    }

    override fun startParked(parking: CountDownLatch) {
        parked += GlobalScope.launch {
            parking.countDown()
            awaitCancellation()
        }
    }

    override fun skynet(leaves: Int): Long = runBlocking(Dispatchers.Default) { sum(0, leaves) }

    private suspend fun sum(first: Long, leaves: Int): Long {
        if (leaves == 1) return first
        val share = leaves / 10
        return List(10) { GlobalScope.async { sum(first + it * share, share) } }.sumOf { it.await() }
    }

    override fun close() {}

    private fun onEventLoop(start: CoroutineScope.() -> Unit) {
        thread(isDaemon = true) { runBlocking { start() } }
    }
}
