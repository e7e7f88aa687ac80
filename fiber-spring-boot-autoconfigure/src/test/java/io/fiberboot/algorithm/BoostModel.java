package io.fiberboot.algorithm;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Boost's scheduling of a {@link BoostOrderTest} script, as a plain loop with no threads. */
final class BoostModel {
    private final Map<Character, Actor> actors = new LinkedHashMap<>();
    private final List<Actor> ready = new ArrayList<>();
    private final List<String> log = new ArrayList<>();

    private static final class Actor {
        final String[] words;
        final List<Actor> joiners = new ArrayList<>();
        int priority;
        int next = 2;
        boolean ended;

        Actor(String line) {
            words = line.split(" ", -1);
            priority = Integer.parseInt(words[1]);
        }
    }

    static String order(String script) {
        BoostModel model = new BoostModel();
        for (String line : script.split("; ", -1)) {
            model.actors.put(line.charAt(0), new Actor(line));
        }
        model.ready.addAll(model.actors.values());
        for (Actor running = model.pick(); running != null; ) {
            running = model.step(running);
        }
        return String.join(" ", model.log);
    }

    /** Takes one step, and returns who runs after it. */
    private Actor step(Actor actor) {
        if (actor.next == actor.words.length) {
            log.add(actor.words[0] + ".");
            actor.ended = true;
            ready.addAll(actor.joiners);
            return pick();
        }
        log.add(actor.words[0] + (actor.next - 1));
        String step = actor.words[actor.next++];
        if (step.equals("y")) {
            Actor other = pick();
            if (other == null) {
                return actor;
            }
            ready.add(actor);
            return other;
        }
        Actor target = actors.get(step.charAt(1));
        if (step.startsWith("p")) {
            int priority = Integer.parseInt(step.substring(3));
            if (target.priority != priority && ready.remove(target)) {
                ready.add(target);
            }
            target.priority = priority;
        } else if (!target.ended) {
            target.joiners.add(actor);
            return pick();
        }
        return actor;
    }

    private Actor pick() {
        Actor best = null;
        for (Actor actor : ready) {
            best = best == null || actor.priority > best.priority ? actor : best;
        }
        ready.remove(best);
        return best;
    }
}
