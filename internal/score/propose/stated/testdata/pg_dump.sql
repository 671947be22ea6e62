--
-- PostgreSQL database dump
--

\restrict example

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: cabin; Type: TYPE; Schema: public; Owner: shop
--

CREATE TYPE public.cabin AS ENUM (
    'economy',
    'business'
);


ALTER TYPE public.cabin OWNER TO shop;

--
-- Name: percent; Type: DOMAIN; Schema: public; Owner: shop
--

CREATE DOMAIN public.percent AS integer
	CONSTRAINT percent_check CHECK (((VALUE >= 0) AND (VALUE <= 100)));


ALTER DOMAIN public.percent OWNER TO shop;

--
-- Name: touch(); Type: FUNCTION; Schema: public; Owner: shop
--

CREATE FUNCTION public.touch() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$ begin perform '$$'; create table inner_one (x int check (x > 0)); return new; end $_$;


ALTER FUNCTION public.touch() OWNER TO shop;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: bookings; Type: TABLE; Schema: public; Owner: shop
--

CREATE TABLE public.bookings (
    user_id integer,
    flight_id text,
    cabin public.cabin,
    discount public.percent,
    seats integer,
    price numeric(10,2),
    status character varying(10),
    tags text[] DEFAULT ARRAY['a'::text, 'b'::text],
    paid numeric,
    CONSTRAINT bookings_check CHECK ((paid <= price)),
    CONSTRAINT bookings_price_check CHECK (((price IS NULL) OR (price > '-0.5'::numeric))),
    CONSTRAINT bookings_seats_check CHECK (((seats >= 1) AND (seats <= 9))),
    CONSTRAINT bookings_status_check CHECK (((status)::text = ANY ((ARRAY['held'::character varying, 'it''s paid'::character varying])::text[])))
);


ALTER TABLE public.bookings OWNER TO shop;

--
-- Name: users; Type: TABLE; Schema: public; Owner: shop
--

CREATE TABLE public.users (
    id integer NOT NULL,
    email text NOT NULL,
    name character varying(40),
    CONSTRAINT users_name_check CHECK ((char_length((name)::text) >= 2))
);


ALTER TABLE public.users OWNER TO shop;

--
-- Name: users_id_seq; Type: SEQUENCE; Schema: public; Owner: shop
--

CREATE SEQUENCE public.users_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.users_id_seq OWNER TO shop;

--
-- Name: users_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: shop
--

ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;


--
-- Name: users id; Type: DEFAULT; Schema: public; Owner: shop
--

ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);


--
-- Data for Name: bookings; Type: TABLE DATA; Schema: public; Owner: shop
--

COPY public.bookings (user_id, flight_id, cabin, discount, seats, price, status, tags, paid) FROM stdin;
\.


--
-- Data for Name: users; Type: TABLE DATA; Schema: public; Owner: shop
--

COPY public.users (id, email, name) FROM stdin;
1	o'brien@example.com	Bo (
\.


--
-- Name: users_id_seq; Type: SEQUENCE SET; Schema: public; Owner: shop
--

SELECT pg_catalog.setval('public.users_id_seq', 1, true);


--
-- Name: bookings bookings_user_id_flight_id_key; Type: CONSTRAINT; Schema: public; Owner: shop
--

ALTER TABLE ONLY public.bookings
    ADD CONSTRAINT bookings_user_id_flight_id_key UNIQUE (user_id, flight_id);


--
-- Name: users users_pkey; Type: CONSTRAINT; Schema: public; Owner: shop
--

ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);


--
-- Name: users_email; Type: INDEX; Schema: public; Owner: shop
--

CREATE UNIQUE INDEX users_email ON public.users USING btree (lower(email));


--
-- Name: bookings bookings_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: shop
--

ALTER TABLE ONLY public.bookings
    ADD CONSTRAINT bookings_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);


--
-- PostgreSQL database dump complete
--

\unrestrict example

