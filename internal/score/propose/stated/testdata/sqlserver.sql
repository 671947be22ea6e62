SET ANSI_NULLS ON
GO
CREATE TABLE [dbo].[Users](
	[Id] [int] IDENTITY(1,1) NOT NULL,
	[Email] [nvarchar](200) NOT NULL,
	[Name] [nvarchar](40) NULL,
 CONSTRAINT [PK_Users] PRIMARY KEY CLUSTERED ([Id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]
) ON [PRIMARY]
GO
CREATE TABLE [dbo].[Bookings](
	[user_id] [int] NULL, [flight_id] [nvarchar](9) NULL, [cabin] [nvarchar](10) NULL, [discount] [tinyint] NULL,
	[seats] [int] NULL, [price] [money] NULL, [status] [nvarchar](10) NULL, [paid] [money] NULL,
UNIQUE NONCLUSTERED ([user_id] ASC, [flight_id] ASC)
)
GO
CREATE UNIQUE NONCLUSTERED INDEX [IX_Email] ON [dbo].[Users] ([Email] ASC) WHERE ([Email] IS NOT NULL)
GO
ALTER TABLE [dbo].[Users]  WITH CHECK ADD CHECK  ((len([Name])>=(2)))
GO
ALTER TABLE [dbo].[Bookings]  WITH CHECK ADD  CONSTRAINT [CK_1] CHECK  (([cabin]=N'economy' OR [cabin]=N'business'))
GO
ALTER TABLE [dbo].[Bookings] CHECK CONSTRAINT [CK_1]
GO
ALTER TABLE [dbo].[Bookings] ADD CHECK (([discount]>=(0) AND [discount]<=(100))), CHECK (([seats]>=(1) AND [seats]<=(9))),
  CHECK (([price] IS NULL OR [price]>(-0.5))), CHECK (([status]='held' OR [status]='it''s paid')), CHECK (([paid]<=[price]))
GO
