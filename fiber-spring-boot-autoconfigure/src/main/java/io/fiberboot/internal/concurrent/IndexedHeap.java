package io.fiberboot.internal.concurrent;

import java.util.ArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A binary heap whose elements know their position, so that any one can be moved or removed in logarithmic time. */
public abstract class IndexedHeap<E> {
    private final ArrayList<E> elements = new ArrayList<>();
    private @Nullable E first;

    protected abstract boolean precedes(E one, E other);

    protected abstract int indexOf(E element);

    protected abstract void setIndex(E element, int index);

    public final @Nullable E peek() {
        return first;
    }

    /** Returns the first element but for the given one. */
    public final @Nullable E peekExcept(@Nullable E excepted) {
        if (first != excepted || first == null) {
            return first;
        }
        if (elements.size() < 3) {
            return elements.size() == 2 ? elements.get(1) : null;
        }
        return elements.get(precedes(elements.get(1), elements.get(2)) ? 1 : 2);
    }

    /** Returns the first element that passes a test, among so many from the top. It tests none below one that passes. */
    public final @Nullable E first(Predicate<? super E> test, int count) {
        return firstFrom(0, test, Math.min(count, elements.size()));
    }

    private @Nullable E firstFrom(int index, Predicate<? super E> test, int end) {
        if (index >= end) {
            return null;
        } else if (test.test(elements.get(index))) {
            return elements.get(index);
        }
        E left = firstFrom(2 * index + 1, test, end);
        E right = firstFrom(2 * index + 2, test, end);
        return left == null || (right != null && precedes(right, left)) ? right : left;
    }

    /** Makes sure that the next {@link #add} needs no memory. */
    public final void reserve() {
        reserve(elements.size() + 1);
    }

    /** Makes sure that holding so many needs no more memory. */
    public final void reserve(int size) {
        elements.ensureCapacity(size);
    }

    public final int size() {
        return elements.size();
    }

    public final void add(E element) {
        elements.add(element);
        sift(element, elements.size() - 1);
    }

    public final void remove(E element) {
        E last = elements.removeLast();
        if (last != element) {
            sift(last, indexOf(element));
        } else if (elements.isEmpty()) {
            first = null;
        }
    }

    /** Restores the order after an element's key has changed. */
    public final void update(E element) {
        if (elements.size() > 1) {
            sift(element, indexOf(element));
        }
    }

    private void sift(E element, int free) {
        int index = free;
        while (index > 0 && precedes(element, elements.get((index - 1) / 2))) {
            place(elements.get((index - 1) / 2), index);
            index = (index - 1) / 2;
        }
        for (int child = 2 * index + 1; child < elements.size(); child = 2 * index + 1) {
            if (child + 1 < elements.size() && precedes(elements.get(child + 1), elements.get(child))) {
                child++;
            }
            if (!precedes(elements.get(child), element)) {
                break;
            }
            place(elements.get(child), index);
            index = child;
        }
        place(element, index);
        first = elements.getFirst();
    }

    private void place(E element, int index) {
        elements.set(index, element);
        setIndex(element, index);
    }
}
