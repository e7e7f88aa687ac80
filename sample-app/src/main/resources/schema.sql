create table if not exists product (
    id          int primary key,
    name        varchar(40) not null,
    price_cents bigint      not null
);

create table if not exists orders (
    id       bigint primary key,
    customer int not null,
    product  int not null references product,
    quantity int not null
);

create index if not exists orders_by_customer on orders (customer, id);
