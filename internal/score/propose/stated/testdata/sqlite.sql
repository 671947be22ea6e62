CREATE TABLE users (id integer primary key autoincrement, email text not null collate nocase, name text check (length(name) >= 2));
CREATE TABLE sqlite_sequence(name,seq);
CREATE UNIQUE INDEX users_email on users (lower(email));
CREATE TABLE IF NOT EXISTS "bookings" ( -- one row for each trip
 user_id integer references users, flight_id text, cabin text check (cabin in ('economy', 'business')), discount int check (0 <= discount and discount <= 100),
 [seats] integer check (seats between 1 and 9), price real check (price is null or price > -.5),
 status text check (status = 'held' or status = 'it''s paid'), paid numeric, check (paid <= price), unique (user_id, flight_id) on conflict fail);
CREATE TRIGGER touch after insert on bookings begin update users set name = 'x;' where id = new.user_id; end;
