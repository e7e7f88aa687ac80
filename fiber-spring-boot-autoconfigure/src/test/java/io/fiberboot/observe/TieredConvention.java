package io.fiberboot.observe;

import io.micrometer.common.KeyValues;

class TieredConvention extends FiberCallConvention {
    @Override
    public KeyValues getLowCardinalityKeyValues(FiberCallContext context) {
        String tier = context.call().priority() >= 10 ? "gold" : "standard";
        return super.getLowCardinalityKeyValues(context).and("tier", tier);
    }
}
