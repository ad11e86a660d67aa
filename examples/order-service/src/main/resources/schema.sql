create table stock (item int primary key, price int, remaining int);
create table fences (order_id bigint primary key, token bigint);
create table journal (id identity primary key, work varchar, subject varchar, number bigint, pid bigint);
insert into stock values (7, 250, 1000);
