package io.fiberboot.internal.concurrent;

/** The smallest member of a {@link LiveSet}. */
final class Item implements LiveSet.Member {
    private LiveSet.Member[] page;
    private int slot;
    private volatile boolean listed;

    /** Adds a new item, and then has it listed, as a spawn does. */
    static Item addTo(LiveSet<Item> set) {
        return new Item().enter(set);
    }

    Item enter(LiveSet<Item> set) {
        set.add(this, 0);
        listed = true;
        return this;
    }

    @Override
    public void setSlot(LiveSet.Member[] page, int slot) {
        this.page = page;
        this.slot = slot;
    }

    @Override
    public LiveSet.Member[] page() {
        return page;
    }

    @Override
    public int slot() {
        return slot;
    }

    @Override
    public boolean isListed() {
        return listed;
    }
}
